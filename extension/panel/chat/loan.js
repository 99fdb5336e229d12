// Lending the front tab to a chat, ours or a framed one, and its lease in little room.
import { loans } from "../../protocol.js";
import { button, h, keyed, show } from "../dom.js";
import { guard } from "../guard.js";
import { leasePart } from "../lease.js";
import { leaseOf, model, tabAt } from "../model.js";
import { isLendable, outcome } from "../parts.js";
import { duration, originOf } from "../text.js";

/** @import { Lease, Reply, State } from "../../protocol.js" */
/** @import { Tab } from "../model.js" */

/** @param {(tab: Tab | undefined) => Promise<Reply>} lendTab */
export function loanPart(lendTab) {
  /** @type {Tab | undefined} */
  let tab;
  const result = outcome();
  const offer = button("Let it work in this tab", () => result.run(() => lendTab(tab)), "small");
  let own = "";
  const leases = h("div", { class: "stack tight" });
  const draw = keyed(
    leases,
    (/** @type {Lease} */ { id, caller }) => `${id} ${caller === own}`,
    (lease) => leasePart(lease, lease.caller === own ? "own" : "compact"),
  );

  return {
    element: h("div", { class: "lending stack tight" }, offer, leases, result.element),
    /**
     * @param {State} state
     * @param {string} caller
     * @param {boolean} [canBorrow]
     */
    update(state, caller, canBorrow = true) {
      tab = model.front;
      const lease = leaseOf(caller);
      own = caller;
      // Whoever has the tab in front is shown too, as this is the view that the panel opens on.
      const shown = loans(state).filter((each) => each === lease || (tab && tabAt(each.tab) === tab));
      draw(shown);
      show(leases, shown.length);
      show(offer, !lease || tabAt(lease.tab) !== tab);
      offer.disabled = !canBorrow || !isLendable(tab) || !state.chrome.connected;
      const terms = `For ${duration(state.leaseMs)} the chat can read this tab, on this site only, and act in it as your approvals allow.`;
      offer.title = isLendable(tab) ? terms : "Only a web page can be lent.";
      guard(offer, offer.hidden ? "" : `${tab?.id} ${originOf(tab?.url)}`);
      result.update(`${tab?.id} ${tab?.url}`);
    },
  };
}
