// Why providers can't be used, in the server's words, which name the fix.
import { h, keyed, withCode } from "./dom.js";
import { oneLine, sentence } from "./text.js";

/** @import { Provider } from "./catalog.js" */

export function unavailableProviders() {
  const element = h("ul", { class: "rows", "aria-label": "Unavailable providers" });
  const draw = keyed(
    element,
    (/** @type {Provider} */ { name, reason }) => `${name} ${reason}`,
    ({ label, reason }) => ({
      element: h("li", {}, h("strong", {}, oneLine(label)), h("p", { class: "hint" }, ...withCode(sentence(reason)))),
    }),
  );
  return { element, update: (/** @type {Provider[]} */ providers) => draw(providers.filter(({ ready }) => !ready)) };
}
