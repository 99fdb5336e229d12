// A setting that is in force as soon as it is switched.
import { h, idOf } from "./dom.js";
import { guard } from "./guard.js";
import { render } from "./model.js";
import { outcome } from "./parts.js";

/**
 * @param {string} name
 * @param {string} allows
 * @param {(on: boolean) => Promise<import("../protocol.js").Reply>} send
 */
export function switchPart(name, allows, send) {
  let sending = false;
  const result = outcome();
  const hint = h("p", { class: "hint" }, allows);
  const input = h("input", { type: "checkbox", role: "switch", "aria-describedby": idOf(hint) });
  input.addEventListener("change", async () => {
    sending = true;
    await result.run(() => send(input.checked));
    sending = false;
    render();
  });
  guard(input);
  const label = h("label", { for: idOf(input) }, name);
  return {
    element: h("li", { class: "stack tight" }, h("div", { class: "spread" }, h("div", {}, label, hint), input), result.element),
    /** @param {{ on: boolean }} setting */
    update({ on }) {
      if (!sending) input.checked = on;
      result.update();
    },
  };
}
