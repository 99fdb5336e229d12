// An empty chat: what it is for and who will answer, or why nobody can.
import { catalog, loadCatalog, providerFor } from "../catalog.js";
import { button, h, setText, show, showText } from "../dom.js";
import { unavailableProviders } from "../providers.js";
import { oneLine } from "../text.js";

/** @param {() => void} openSettings */
export function welcomePart(openSettings) {
  const answerer = h("p", { class: "hint" });
  const ready = h(
    "div",
    { class: "greeting stack" },
    h("h2", {}, "Ask about this page"),
    h("p", {}, "Only your message and the chips above it are sent. Let it work in this tab, and it can do things there too."),
    answerer,
  );
  const heading = h("h2");
  const reasons = unavailableProviders();
  const unready = h(
    "div",
    { class: "stack", "data-unready": "" },
    heading,
    h("p", {}, "Set one up, and the chat can answer. tabwarden reads keys from its environment when it starts."),
    reasons.element,
    h("div", { class: "buttons even" }, button("Check again", loadCatalog), button("Open Settings", openSettings)),
  );
  const problem = h("p", { class: "error" });

  return {
    element: h("div", { class: "welcome stack" }, ready, unready, problem),
    update() {
      const { providers, preferences } = catalog;
      const provider = providerFor(preferences?.provider);
      const isUnready = providers && !provider?.ready;
      show(ready, !isUnready);
      show(unready, isUnready);
      const model = preferences?.model || provider?.default;
      setText(answerer, provider ? oneLine(`Answers come from ${provider.label}${model ? `: ${model}` : ""}`) : "");
      const isChosen = provider && preferences?.provider;
      setText(heading, isChosen ? `${oneLine(provider.label)} isn’t ready` : "No model is ready");
      reasons.update(isChosen ? [provider] : (providers ?? []));
      showText(problem, catalog.problem);
    },
  };
}
