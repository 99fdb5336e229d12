// One watch of the list, which opens to show its history and what can be done with it.
import { api } from "../api.js";
import { confirmation } from "../confirmation.js";
import { button, h, setText, showText } from "../dom.js";
import { model, render } from "../model.js";
import { outcome } from "../parts.js";
import { counted, moment, oneLine } from "../text.js";
import { openPage } from "./alerts.js";
import { plotOf } from "./plot.js";

/** @import { Watch } from "./shelf.js" */

const MOST_LISTED_VALUES = 5;

const TAGS = {
  watching: ["Watching", ""],
  confirming: ["Confirming", "amber"],
  met: ["Condition met", "green"],
  failing: ["Failing", "red"],
  checking: ["Checking…", ""],
};

/** @param {Watch} watch */
function latestValues({ history }) {
  const rows = history
    .slice(-MOST_LISTED_VALUES)
    .map(({ text, time }) =>
      h("li", { class: "spread" }, h("bdi", {}, oneLine(text)), h("time", { class: "hint" }, moment(time))),
    );
  return h("ol", { "aria-label": "Latest values" }, ...rows.reverse());
}

/**
 * @param {Watch} first
 * @param {() => void} onRevoked
 */
export function watchPart(first, onRevoked) {
  const path = `watches/${first.id}`;
  const result = outcome();
  const revoking = confirmation("Revoke this watch? Its history is deleted too.", "Revoke watch", async () => {
    const reply = await api("DELETE", path);
    if (!reply.error) onRevoked();
    return reply;
  });
  const tag = h("span");
  const value = h("bdi", { class: "watched-value" });
  const next = h("span", { class: "hint" });
  const pending = h("span", { class: "hint" });
  const problem = h("span", { class: "error" });
  const unposted = h("span", { class: "warning" });
  const history = h("div", { class: "stack" });
  const check = button("Check now", () => result.run(() => api("POST", `${path}/check`)));
  const source = first.format?.offer ? "The page’s product data, or else " : "";
  const summary = h(
    "summary",
    {},
    h("span", { class: "spread" }, h("span", { class: "title" }, oneLine(first.name)), tag),
    h("span", { class: "spread wrapping" }, value, next),
    pending,
    problem,
    unposted,
  );
  const body = h(
    "div",
    { class: "stack" },
    history,
    h(
      "dl",
      { class: "watch-terms" },
      h("dt", {}, "Alerts"),
      h("dd", {}, oneLine(first.terms)),
      h("dt", {}, "Address"),
      h("dd", { class: "origin" }, oneLine(first.url)),
      h("dt", {}, "Reads"),
      h("dd", {}, source, h("code", {}, oneLine(first.element.selector))),
    ),
    h(
      "div",
      { class: "buttons even" },
      check,
      button("Open", () => openPage(first.url)),
      button("Revoke", revoking.ask, "danger"),
    ),
    result.element,
    revoking.element,
  );
  const element = h("details", { class: "item watch", "data-watch": first.id }, summary, body);
  element.addEventListener("toggle", render);
  let plotted = 0;

  return {
    element,
    /** @param {Watch} watch */
    update(watch) {
      const isChecking = model.snapshot.state?.watches?.checking === watch.id;
      const [words, style] = TAGS[isChecking ? "checking" : watch.state];
      setText(tag, words);
      tag.className = `tag ${style}`;
      setText(value, oneLine(watch.value.text));
      setText(next, watch.next > Date.now() ? `Next check ${moment(watch.next)}` : "Due now");
      showText(pending, watch.pending ? `Read once: ${oneLine(watch.pending.text)}. It counts if the next check agrees.` : "");
      showText(problem, watch.failures ? `${oneLine(watch.problem)} ${counted(watch.failures, "check")} failed.` : "");
      showText(unposted, oneLine(watch.alerts?.findLast((alert) => alert.problem)?.problem));
      if (element.open && plotted !== watch.read) {
        plotted = watch.read;
        history.replaceChildren(plotOf(watch), ...(watch.history.length > 1 ? [latestValues(watch)] : []));
      }
      revoking.update(`${element.open}`);
      result.update(`${element.open}`);
    },
  };
}
