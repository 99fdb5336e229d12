// Making a watch of the tab in front, and the list of watches.
import { h, keyed, setText, show } from "../dom.js";
import { model } from "../model.js";
import { alertsBar } from "../watches/alerts.js";
import { watchPart } from "../watches/item.js";
import { pickingPart } from "../watches/picking.js";
import { refreshShelf, shelf } from "../watches/shelf.js";

/** @param {import("../../protocol.js").State} state */
function whyChecksWait({ chrome, browser }) {
  if (!chrome.connected) return "Checks wait until the browser is connected.";
  return browser.access && !browser.blockedBy ? "" : "Checks wait while agent access is switched off in Settings.";
}

/** @returns {import("../navigation.js").View} */
export function watchesView() {
  /** @type {string | undefined} The watch that was just made, which is listed open. */
  let made;
  const alerts = alertsBar();
  const heading = h("h2", { class: "label", tabindex: "-1" }, "Your watches");
  const picking = pickingPart((id) => {
    made = id;
    heading.focus();
  });
  const problem = h("p", { class: "error", role: "alert" });
  const waiting = h("p", { class: "warning", role: "status" });
  const empty = h("p", { class: "hint" }, "None yet. Watches are checked while tabwarden and this browser are running.");
  const list = h("div", { class: "stack" });
  const draw = keyed(
    list,
    (/** @type {import("../watches/shelf.js").Watch} */ { id }) => id,
    (watch) => watchPart(watch, () => heading.focus()),
  );
  const listing = h("div", { class: "stack" }, heading, problem, waiting, empty, list);

  return {
    name: "Watches",
    element: h("div", { class: "stack loose" }, picking.element, listing),
    update(state, visible) {
      // Alerts belong to no one view.
      if (!alerts.element.isConnected) document.querySelector("main")?.before(alerts.element);
      alerts.update(model.snapshot.state?.watches?.alerts ?? []);
      if (!visible) return;
      refreshShelf();
      picking.update(state);
      show(listing, !picking.isReviewing());
      setText(problem, shelf.problem);
      setText(waiting, shelf.watches?.length ? whyChecksWait(state) : "");
      show(empty, shelf.watches?.length === 0);
      draw(shelf.watches?.toReversed() ?? []);
      const row = made && list.querySelector(`[data-watch="${made}"]`);
      if (row instanceof HTMLDetailsElement) [row.open, made] = [true, undefined];
    },
  };
}
