// Sends the tab in front to a TV or a speaker.
import { api } from "../api.js";
import { h, keyed, setText, show } from "../dom.js";
import { castingPart, castPart } from "../handoff/casting.js";
import { sendingPart } from "../handoff/sending.js";
import { model, render } from "../model.js";
import { isLendable, tabLine } from "../parts.js";
import { sentence } from "../text.js";

/** @import { Cast } from "../handoff/casting.js" */

/** @returns {import("../navigation.js").View} */
export function handoffView() {
  /** @type {{ webhooks: import("../handoff/sending.js").Webhook[], casts: Cast[] }} */
  let known = { webhooks: [], casts: [] };
  let latest = 0;
  let lastEntry = "";

  async function load() {
    const mine = ++latest;
    const { result, error } = await api("GET", "handoff");
    if (mine !== latest) return;
    known = result ?? known;
    setText(problem, sentence(error?.message));
    render();
  }

  const line = tabLine();
  const problem = h("p", { class: "error", role: "alert" });
  const notWeb = h("p", { class: "hint" }, "Only a web page can be handed off.");
  const casts = h("div", { class: "stack" });
  const drawCasts = keyed(
    casts,
    (/** @type {Cast} */ { device }) => device,
    ({ device }) => castPart(device, load),
  );
  const [casting, sending] = [castingPart(), sendingPart()];
  const front = h("div", {}, h("h2", { class: "label" }, "This tab"), line.element, notWeb);

  return {
    name: "Handoff",
    element: h("div", { class: "stack loose handoff" }, casts, problem, front, casting.element, sending.element),
    update(state, visible) {
      // The start and the end of each cast are in the activity, so that tells when to ask again.
      const entry = visible ? JSON.stringify(state.activity.at(-1) ?? {}) : "";
      if (entry && entry !== lastEntry) load();
      lastEntry = entry;
      const tab = visible && state.chrome.connected && isLendable(model.front) ? model.front : undefined;
      line.update(model.front);
      show(notWeb, !isLendable(model.front));
      drawCasts(known.casts);
      casting.update(tab);
      sending.update(tab, known.webhooks);
    },
  };
}
