// The tab in front, to lend or as it is lent, and the other lent tabs.
import { loans } from "../../protocol.js";
import { button, field, h, keyed, keyedOptions, setText, show, showText } from "../dom.js";
import { guard } from "../guard.js";
import { leasePart } from "../lease.js";
import { lend } from "../link.js";
import { model, ownCallerName, render, tabAt } from "../model.js";
import { callerLabel, isLendable, outcome, replacementWarning, tabLine } from "../parts.js";
import { duration, originOf } from "../text.js";

/** @import { Caller, Lease, State } from "../../protocol.js" */

function lendForm() {
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  let replacements = 0;
  const result = outcome();
  const select = h("select");
  let picked = "";
  select.addEventListener("change", () => {
    picked = select.value;
    render();
  });
  const drawOptions = keyedOptions(select);
  const picker = field("Agent", select);
  const send = button("Lend this tab", () => result.run(() => lend(select.value, tab)), "primary");
  const replaces = replacementWarning();
  const hint = h("p", { class: "hint" });

  return {
    element: h("div", { class: "stack" }, picker, send, result.element, replaces.element, hint),
    /**
     * @param {State} state
     * @param {Caller[]} callers
     * @param {boolean} isLent
     */
    update(state, callers, isLent) {
      tab = model.front;
      const chosen = select.value;
      drawOptions(callers.map(({ id }, index) => ({ value: id, name: distinctLabel(callers, index) })));
      if (select.value !== picked) select.selectedIndex = 0;
      show(picker, callers.length);
      send.disabled = !callers.length || !isLendable(tab) || !state.chrome.connected;
      // Once the tab is lent, lending it to another is no longer the thing to do.
      send.className = isLent ? "" : "primary";
      const target = `${tab?.id} ${originOf(tab?.url)}`;
      // A chosen agent that leaves is replaced by another, which is as much a surprise as a change of tab.
      if (chosen !== select.value) replacements++;
      guard(send, `${target} ${replacements}`);
      result.update(`${tab?.id} ${tab?.url}`);
      replaces.update(send.disabled ? "" : select.value, tab);
      const loses = isLent ? " The agent that has it now loses it." : "";
      const terms = `For ${duration(state.leaseMs)} the agent can read this tab, on this site only, and ask to act in it.${loses}`;
      const absent = "No agent is connected. One appears here when it connects to tabwarden.";
      setText(hint, !isLendable(tab) ? "Only a web page can be lent." : callers.length ? terms : absent);
    },
  };
}

/**
 * Two sessions of one program have the same name and credential, so they are numbered.
 * @param {Caller[]} callers
 * @param {number} index
 */
function distinctLabel(callers, index) {
  const labels = callers.map(({ id }) => callerLabel(id));
  const twins = labels.slice(0, index).filter((label) => label === labels[index]).length;
  return twins ? `${labels[index]} (${twins + 1})` : labels[index];
}

/** Chrome shows the badge only on a button that is pinned, which an extension can't do for itself. */
function pinHint() {
  const hint = h(
    "p",
    { class: "hint", hidden: "" },
    "Pin tabwarden to the toolbar, to see its badge while this panel is closed.",
  );
  const update = (/** @type {{ isOnToolbar?: boolean }} */ { isOnToolbar }) => {
    show(hint, !isOnToolbar);
    render();
  };
  chrome.action.getUserSettings().then(update);
  chrome.action.onUserSettingsChanged.addListener(update);
  return hint;
}

/** @returns {import("../navigation.js").View} */
export function tabView() {
  const front = tabLine();
  const form = lendForm();
  const here = h("div", { class: "stack" });
  const elsewhere = h("div", { class: "stack" });
  const othersHeading = h("h2", { class: "label" });
  const byId = (/** @type {Lease} */ lease) => lease.id;
  const drawHere = keyed(here, byId, leasePart);
  const drawElsewhere = keyed(elsewhere, byId, leasePart);

  return {
    name: "Tab",
    element: h(
      "div",
      { class: "stack loose" },
      h("div", { class: "stack" }, h("div", {}, h("h2", { class: "label" }, "This tab"), front.element), here, form.element),
      h("div", { class: "stack" }, othersHeading, elsewhere),
      pinHint(),
    ),
    update(state) {
      const own = loans(state).filter((lease) => model.front && tabAt(lease.tab) === model.front);
      const others = loans(state).filter((lease) => !own.includes(lease));
      const free = state.callers.filter(({ id }) => !ownCallerName(id) && !own.some((lease) => lease.caller === id));
      front.update(model.front);
      drawHere(own);
      form.update(state, free, own.length > 0);
      show(form.element, free.length || !own.length);
      showText(othersHeading, others.length ? "Other lent tabs" : "");
      drawElsewhere(others);
    },
  };
}
