// Alerts, which stand above every view until they are dismissed.
import { api } from "../api.js";
import { button, h, keyed, show } from "../dom.js";
import { outcome } from "../parts.js";
import { moment, oneLine, originOf } from "../text.js";

/** @import { WatchAlert } from "../../protocol.js" */

/** @param {string} url */
export function openPage(url) {
  if (originOf(url)) chrome.tabs.create({ url });
}

/** @param {WatchAlert} alert */
function alertPart({ watch, name, url, value, previous }) {
  const result = outcome();
  const dismiss = () => result.run(() => api("POST", `watches/${watch}/dismiss`, { body: { time: value.time } }));
  const element = h(
    "li",
    { class: "stack tight", "data-alert": watch },
    h(
      "div",
      { class: "spread" },
      h("span", { class: "clipped" }, oneLine(name)),
      h("time", { class: "hint" }, moment(value.time)),
    ),
    h(
      "div",
      { class: "spread wrapping" },
      h(
        "p",
        {},
        h("bdi", { class: "watched-value" }, oneLine(value.text)),
        h("span", { class: "hint" }, " was ", h("bdi", {}, oneLine(previous.text))),
      ),
      h(
        "div",
        { class: "buttons" },
        button("Open", () => openPage(url), "small"),
        button("Dismiss", dismiss, "small"),
      ),
    ),
    result.element,
  );
  return { element, update: () => result.update() };
}

export function alertsBar() {
  const list = h("ul", { class: "rows", "aria-live": "polite" });
  const draw = keyed(list, (/** @type {WatchAlert} */ { id }) => id, alertPart);
  const element = h("section", { class: "watch-alerts", "aria-label": "Alerts from your watches" }, list);
  return {
    element,
    /** @param {WatchAlert[]} alerts */
    update(alerts) {
      show(element, alerts.length);
      draw(alerts);
    },
  };
}
