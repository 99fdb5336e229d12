// Which of a lease's changes ask first. Never asking takes a second, informed click.
import { button, field, h, idOf, show } from "./dom.js";
import { guard } from "./guard.js";
import { request } from "./link.js";
import { render } from "./model.js";
import { outcome } from "./parts.js";

const MODES = { every: "Every change", consequential: "Only consequential changes", never: "Never ask" };

/**
 * @param {string} label
 * @param {string} question Heads the warning about never asking.
 * @param {(approve: string) => void} choose Told of "never" only once that is confirmed.
 */
export function approvalChoice(label, question, choose) {
  let confirming = false;
  let shown = "";

  /** @param {string} [approve] */
  function settle(approve) {
    confirming = false;
    select.focus();
    if (approve) choose(approve);
    render();
  }

  const select = h("select", {}, ...Object.entries(MODES).map(([value, name]) => h("option", { value }, name)));
  select.addEventListener("change", () => {
    shown = select.value;
    confirming = shown === "never";
    if (!confirming) choose(shown);
    render();
  });

  const accept = button("Stop asking", () => settle("never"), "danger");
  const keep = button("Keep asking", () => settle());
  const risk = h(
    "p",
    { role: "alert" },
    "A page can hold words, seen or hidden, that the agent mistakes for your orders. This is called prompt injection. " +
      "If nothing asks you first, a review, an ad or a message could make it buy, send or delete things there as you.",
  );
  accept.setAttribute("aria-describedby", idOf(risk));
  const confirmation = h(
    "div",
    { class: "confirmation stack" },
    h("strong", {}, question),
    risk,
    h("div", { class: "buttons even" }, keep, accept),
  );

  return {
    element: h("div", { class: "stack" }, field(label, select), confirmation),
    isConfirming: () => confirming,
    withdraw() {
      confirming = false;
    },
    /**
     * @param {string} approve
     * @param {string} scope Where the choice holds.
     */
    update(approve, scope) {
      // Setting the value would move the highlight of an open menu.
      const wanted = confirming ? "never" : approve;
      if (wanted !== shown) select.value = wanted;
      shown = wanted;
      show(confirmation, confirming);
      guard(accept, confirming ? scope : "");
    },
  };
}

/** @param {string} leaseId */
export function approvalPart(leaseId) {
  /** The person's choice, until the server has taken it. */
  let draft = "";
  const result = outcome();
  const choice = approvalChoice("Ask me before", "Let the agent do anything on this site?", async (approve) => {
    draft = approve;
    await result.run(() => request({ type: "approval", lease: leaseId, approve }));
    draft = "";
    render();
  });

  return {
    element: h("div", { class: "stack" }, choice.element, result.element),
    /** @param {import("../protocol.js").Lease} lease */
    update(lease) {
      choice.update(draft || lease.approve, lease.origin);
      result.update();
    },
  };
}
