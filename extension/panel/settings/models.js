// The choice of a provider and of one of its models, or of any model by name.
import { catalog, providerFor } from "../catalog.js";
import { field, h, keyedOptions, setText, show, showText } from "../dom.js";
import { render } from "../model.js";
import { unavailableProviders } from "../providers.js";
import { oneLine, sentence } from "../text.js";

/** No model's name has a space. */
const BY_NAME = "by name";

/** @param {string} [choice] */
const automatic = (choice) => ({ value: "", name: choice ? `Automatic (${oneLine(choice)})` : "Automatic" });

/** @param {(change: { provider: string, model: string }) => void} edit */
export function modelChoice(edit) {
  let typing = false;
  /** @param {string} value A model is one provider's, so choosing it settles that too. */
  const choose = (value) => edit({ provider: provider.value || (value && providerFor()?.name) || "", model: value });
  const provider = h("select");
  provider.addEventListener("change", () => {
    typing = false;
    edit({ provider: provider.value, model: "" });
  });
  const model = h("select");
  model.addEventListener("change", () => {
    typing = model.value === BY_NAME;
    if (!typing) return choose(model.value);
    render();
    name.focus();
  });
  const name = h("input", { type: "text", spellcheck: "false", autocomplete: "off" });
  name.addEventListener("input", () => {
    typing = true;
    choose(name.value.trim());
  });
  const drawProviders = keyedOptions(provider);
  const drawModels = keyedOptions(model);
  const nameField = field("Model name", name);
  const unready = h("p", { class: "warning" });
  const reasons = unavailableProviders();
  const summary = h("summary", { class: "hint" });
  const unavailable = h("details", {}, summary, reasons.element);

  return {
    element: h("div", { class: "stack" }, field("Provider", provider), unready, unavailable, field("Model", model), nameField),
    reset() {
      typing = false;
    },
    /** @param {import("../catalog.js").Preferences} chosen */
    update(chosen) {
      const providers = catalog.providers ?? [];
      const current = providerFor(chosen.provider);
      const models = current?.models ?? [];
      drawProviders([
        automatic(providerFor()?.label),
        ...providers.map(({ name, label, ready }) => ({ value: name, name: oneLine(ready ? label : `${label} (unavailable)`) })),
      ]);
      drawModels([
        automatic(current?.default),
        ...models.map((value) => ({ value, name: oneLine(value) })),
        { value: BY_NAME, name: "Type a name…" },
      ]);
      const byName = typing || (chosen.model !== "" && !models.includes(chosen.model));
      const option = byName ? BY_NAME : chosen.model;
      if (provider.value !== chosen.provider) provider.value = chosen.provider;
      if (model.value !== option) model.value = option;
      if (name.value.trim() !== chosen.model) name.value = chosen.model;
      show(nameField, byName);
      showText(unready, current && !current.ready ? sentence(current.reason) : "");
      reasons.update(providers);
      const count = reasons.element.childElementCount;
      setText(summary, `Why ${count} ${count === 1 ? "is" : "are"} unavailable`);
      show(unavailable, count);
    },
  };
}
