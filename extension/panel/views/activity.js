// The end of the audit log, newest first.
import { h, keyed, show } from "../dom.js";
import { capitalized, oneLine, siteName } from "../text.js";

/** @import { Entry } from "../../protocol.js" */

/** @param {{ entry: Entry }} item */
function entryPart({ entry }) {
  const date = new Date(entry.time);
  const today = date.toDateString() === new Date().toDateString();
  const time = h("time", { class: "hint" }, today ? date.toLocaleTimeString() : date.toLocaleString());
  const element = h("li", {}, h("p", { class: "spread" }, h("strong", {}, capitalized(entry.event)), time));
  if (entry.detail) element.append(h("p", { class: "scroll" }, oneLine(entry.detail)));
  const source = h("p", { class: "hint" });
  if (entry.caller) source.append(h("q", { class: "claim" }, oneLine(entry.caller)), " ");
  if (entry.origin) source.append(h("span", { class: "origin" }, siteName(entry.origin)));
  element.append(source);
  return { element };
}

/** @returns {import("../navigation.js").View} */
export function activityView() {
  const list = h("ol", { class: "rows", "aria-label": "Activity, newest first" });
  const draw = keyed(list, (/** @type {{ key: string, entry: Entry }} */ { key }) => key, entryPart);
  const empty = h("p", { class: "hint" }, "Nothing yet. Leases, your answers and agents’ actions will be listed here.");
  const more = h("p", { class: "hint" }, "The whole log: ", h("code", {}, "tabwarden audit"));

  return {
    name: "Activity",
    icon: "list",
    element: h("div", { class: "stack" }, empty, list, more),
    update({ activity }, visible) {
      if (!visible) return;
      // Entries have no ids, and two may be alike.
      const seen = new Map();
      const items = activity.map((entry) => {
        const content = JSON.stringify(entry);
        seen.set(content, (seen.get(content) ?? 0) + 1);
        return { key: `${seen.get(content)} ${content}`, entry };
      });
      draw(items.reverse());
      show(empty, !items.length);
      show(more, items.length);
    },
  };
}
