// Asks inside the panel before something is deleted for good.
import { button, h, idOf, show } from "./dom.js";
import { guard } from "./guard.js";
import { render } from "./model.js";
import { outcome } from "./parts.js";

/**
 * @param {string} question
 * @param {string} yesName
 * @param {() => Promise<import("../protocol.js").Reply>} act
 */
export function confirmation(question, yesName, act) {
  /** @type {Element | null} The control that asked, while the question is open. */
  let asker = null;
  const result = outcome();

  function close() {
    if (asker instanceof HTMLElement) asker.focus();
    asker = null;
    render();
  }

  const words = h("p", {}, question);
  const keep = button("Keep", close);
  const yes = button(yesName, async () => (await result.run(act))?.error || close(), "danger");
  for (const control of [keep, yes]) control.setAttribute("aria-describedby", idOf(words));
  const element = h(
    "div",
    { class: "confirmation stack" },
    words,
    h("div", { class: "buttons even" }, keep, yes),
    result.element,
  );
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    close();
  });
  let asked = "";

  return {
    element,
    ask() {
      asker = document.activeElement;
      render();
      keep.focus();
      element.scrollIntoView({ block: "nearest" });
    },
    /** @param {string} subject What a yes would delete. The question is dropped when that changes. */
    update(subject) {
      if (subject !== asked) asker = null;
      asked = subject;
      show(element, asker);
      guard(yes, asker ? "open" : "");
      result.update(subject);
    },
  };
}
