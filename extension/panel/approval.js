// Which of a lease's changes ask first. Never asking takes a second, informed click.
import { button, field, h, idOf, show } from "./dom.js";
import { guard } from "./guard.js";
import { request } from "./link.js";
import { render } from "./model.js";
import { outcome } from "./parts.js";

const MODES = { every: "Every change", consequential: "Only consequential changes", never: "Never ask" };

/** @param {string} leaseId */
export function approvalPart(leaseId) {
  /** The person's choice, until the server has taken it. */
  let draft = "";
  let confirming = false;
  let shown = "";
  const result = outcome();

  /** @param {string} approve */
  async function choose(approve) {
    confirming = false;
    draft = approve;
    await result.run(() => request({ type: "approval", lease: leaseId, approve }));
    if (!confirming) draft = "";
    render();
  }

  const select = h("select", {}, ...Object.entries(MODES).map(([value, name]) => h("option", { value }, name)));
  select.addEventListener("change", () => {
    shown = draft = select.value;
    confirming = draft === "never";
    if (!confirming) choose(draft);
    render();
  });

  const accept = button(
    "Stop asking",
    () => {
      select.focus();
      choose("never");
    },
    "danger",
  );
  const keep = button("Keep asking", () => {
    confirming = false;
    draft = "";
    select.focus();
    render();
  });
  const risk = h(
    "p",
    { role: "alert" },
    "A page can hold words, seen or hidden, that the agent mistakes for your orders. This is called prompt injection. " +
      "If nothing asks you first, a review, an ad or a message could make it buy, send or delete things here as you.",
  );
  accept.setAttribute("aria-describedby", idOf(risk));
  const confirmation = h(
    "div",
    { class: "confirmation stack" },
    h("strong", {}, "Let the agent do anything on this site?"),
    risk,
    h("div", { class: "buttons even" }, keep, accept),
  );
  const unasked = h("p", { class: "warning" }, "The agent acts here as you, without asking.");

  return {
    element: h("div", { class: "stack" }, field("Ask me before", select), result.element, confirmation, unasked),
    /** @param {import("../protocol.js").Lease} lease */
    update(lease) {
      // Setting the value would move the highlight of an open menu.
      const wanted = draft || lease.approve;
      if (wanted !== shown) select.value = wanted;
      shown = wanted;
      show(confirmation, confirming);
      guard(accept, confirming ? lease.origin : "");
      show(unasked, lease.approve === "never");
      result.update();
    },
  };
}
