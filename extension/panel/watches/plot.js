// A watch's history as a small plot. A value holds until the next, so the line goes in steps.
import { h } from "../dom.js";
import { counted, moment } from "../text.js";

/** @import { Watch } from "./shelf.js" */

const [WIDTH, HEIGHT, MARGIN] = [240, 56, 5];

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...Element} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {number} number */
export const figure = (number) => number.toLocaleString(undefined, { maximumFractionDigits: 15 });

/**
 * Text has no height, so its plot marks only when it changed.
 * @param {Watch} watch
 */
export function plotOf({ history, read, condition, format }) {
  const numbers = history.map(({ number }) => number ?? 0);
  const limits = ["above", "below"].includes(condition.kind) ? [condition.limit ?? 0] : [];
  const [low, high] = [Math.min(...numbers, ...limits), Math.max(...numbers, ...limits)];
  const [start, end] = [history[0].time, Math.max(read, history[history.length - 1].time)];
  const x = (/** @type {number} */ time) => MARGIN + ((time - start) / (end - start || 1)) * (WIDTH - 2 * MARGIN);
  const y = (/** @type {number} */ number) =>
    MARGIN + (high > low ? (high - number) / (high - low) : 0.5) * (HEIGHT - 2 * MARGIN);
  const steps = history.map(({ time }, index) => `H${x(time)}V${y(numbers[index])}`).join("");
  const dots = history.map(({ time }, index) => `M${x(time)} ${y(numbers[index])}h0`);
  const range = `, from ${figure(Math.min(...numbers))} to ${figure(Math.max(...numbers))}`;
  const label = `History since ${moment(start)}: ${counted(history.length - 1, "change")}${format ? range : ""}`;
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    ...limits.map((limit) => svg("path", { class: "limit", d: `M0 ${y(limit)}H${WIDTH}` })),
    svg("path", { d: `M${MARGIN} ${y(numbers[0])}${steps}H${WIDTH - MARGIN}` }),
    svg("path", { class: "dots", d: dots.slice(dots.length > 30 ? -1 : 0).join("") }),
  );
  const ends = format ? [...new Set([high, low])].map((number) => h("span", {}, figure(number))) : [];
  return h(
    "figure",
    { class: format ? "plot" : "plot flat" },
    drawing,
    h("div", { class: "scale", "aria-hidden": "true" }, ...ends),
    h("div", { class: "spread", "aria-hidden": "true" }, h("time", {}, moment(start)), h("time", {}, moment(end))),
  );
}
