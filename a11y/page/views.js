// The looks that the Go side asks for: the viewport, the page, a subtree or its text.
import { CONTROLS } from "../../cdp/page/aim.js";
import { conceal } from "../../cdp/page/conceal.js";
import { boxOf, isRendered, isWithin, lineage, nearest, shorten } from "../../cdp/page/dom.js";
import { hasRoom, overlap, viewportArea } from "../../cdp/page/geometry.js";
import { elementOf, Refusal } from "../../cdp/page/ids.js";
import { mainScroller } from "../../cdp/page/scroll.js";
import { changedElements } from "../../cdp/page/settle.js";
import { floating, tracking } from "../../cdp/page/survey.js";
import { looking } from "./probe.js";
import { activeModal, isShown, shownRoots, textIn } from "./shown.js";
import { walkLines } from "./walk.js";

/**
 * @typedef {import("./line.js").Line} Line
 * @typedef {{screens: number, headings: string[]}} Beyond
 */

const allHeadings = tracking("h1, h2, h3, h4, [role=heading]");
const MOST_CHANGES_ELSEWHERE = 12;

/**
 * How much lies above and below the viewport, and the closest headings there.
 * @param {Element[]} roots
 * @returns {{above: Beyond, below: Beyond} | undefined}
 */
function extent(roots) {
  const pane = mainScroller(true);
  if (!pane) return undefined;
  const placed = allHeadings().map((heading) => ({ heading, box: boxOf(heading) }));
  placed.sort((a, b) => a.box.top - b.box.top);
  /** @type {(pixels: number, closestFirst: typeof placed, count: number) => Beyond} */
  const beyond = (pixels, closestFirst, count) => {
    const shown = closestFirst.values().filter(({ heading }) => pixels > 1 && isShown(heading, roots));
    const headings = shown.take(count).map(({ heading }) => shorten(textIn(heading, 50), 50));
    return { screens: pixels > 1 ? pixels / pane.clientHeight : 0, headings: [...headings].filter(Boolean) };
  };
  const scrolled = Math.abs(pane.scrollTop);
  return {
    above: beyond(scrolled, placed.filter(({ box }) => box.bottom <= 0).reverse(), 1),
    below: beyond(
      pane.scrollHeight - pane.clientHeight - scrolled,
      placed.filter(({ box }) => box.top >= innerHeight),
      3,
    ),
  };
}

/**
 * What the last action added or altered outside the viewport.
 * @param {Element[]} roots
 */
function changesElsewhere(roots) {
  const outside = [...changedElements.keys()].filter((element) => {
    if (!element.isConnected || !isRendered(element)) return false;
    const box = boxOf(element);
    return hasRoom(box) && !hasRoom(overlap(box, viewportArea())) && isShown(element, roots);
  });
  const outermost = outside.filter((element) => !outside.some((other) => other !== element && isWithin(element, other)));
  /** @type {{mark: string, line: Line}[]} */
  const changes = [];
  for (const element of outermost) {
    if (changes.length > MOST_CHANGES_ELSEWHERE) break;
    const isLarge = element.getElementsByTagName("*").length > 300;
    const lines = isLarge
      ? [{ name: shorten(textIn(element, 200), 200) }]
      : walkLines([nearest(element, CONTROLS) ?? element], {});
    for (const line of lines) changes.push({ mark: changedElements.get(element) ?? "~", line });
  }
  return changes.slice(0, MOST_CHANGES_ELSEWHERE + 1);
}

/**
 * What is in view.
 * @param {number[]} shown The part of this document's viewport that its ancestors show, as fractions.
 * @param {boolean} withChanges
 */
export function viewport([left, top, right, bottom], withChanges) {
  return looking(() => {
    const view = { left: left * innerWidth, top: top * innerHeight, right: right * innerWidth, bottom: bottom * innerHeight };
    const inView = [...floating].filter((element) => hasRoom(overlap(boxOf(element), view)));
    const roots = shownRoots();
    return {
      lines: walkLines(roots, { view, detours: new Set(inView.flatMap(lineage)) }),
      title: shorten(conceal(document.title), 200),
      modal: !!activeModal(),
      hasChanges: changedElements.size > 0,
      elsewhere: withChanges ? changesElsewhere(roots) : [],
      ...(window === window.top ? extent(roots) : {}),
    };
  });
}

export function textInView() {
  return looking(() => ({ lines: walkLines(shownRoots(), { view: viewportArea(), textOnly: true }) }));
}

/** Marks the changes so far as reported. */
export function forgetChanges() {
  changedElements.clear();
}

/**
 * All of an element or, with id 0, of the page.
 * @param {number} id
 * @param {{textOnly: boolean, textRefs: boolean}} how
 */
export function subtree(id, how) {
  return looking(() => {
    const root = id ? elementOf(id) : undefined;
    if (root && !isRendered(root)) throw new Refusal("not_found", "the element is hidden. Open what reveals it first.");
    const lines = walkLines(root ? [root] : shownRoots(), { ...how, allOptions: root instanceof HTMLSelectElement });
    return { lines, title: shorten(conceal(document.title), 200), modal: !id && !!activeModal() };
  });
}
