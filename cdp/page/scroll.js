// Finds what scrolls, and scrolls it.
import { holdStill, isRenderedLazily } from "./aim.js";
import { boxOf, childrenOf, elementAt, isRendered, lineage } from "./dom.js";
import { hasRoom, overlap, viewportArea } from "./geometry.js";
import { elementOf, idOf, liveElement, Refusal } from "./ids.js";
import { activityCount } from "./settle.js";

// Leaves a strip of the last view in the next, since sticky bars hide some of each.
const PAGE_FRACTION = 0.85;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

/**
 * Whether a person could scroll this element along an axis.
 * @param {Element} element
 * @param {boolean} vertical
 */
export function scrolls(element, vertical) {
  const spare = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (spare < 2) return false;
  const overflowOf = (/** @type {Element} */ at) => getComputedStyle(at)[vertical ? "overflowY" : "overflowX"];
  const { documentElement: root, body } = document;
  // The body's overflow is the page's unless the root has its own.
  const source = overflowOf(root) === "visible" && body ? body : root;
  if (element === pageScroller()) return !/hidden|clip/.test(overflowOf(source));
  return element !== source && /auto|scroll/.test(overflowOf(element));
}

/**
 * What a person would take for "the page": the document, or the pane that fills most of it.
 * @param {boolean} vertical
 */
export function mainScroller(vertical) {
  if (!document.documentElement) return undefined;
  const middle = lineage(elementAt(innerWidth / 2, innerHeight / 2));
  const overlay = middle.findIndex((at) => getComputedStyle(at).position === "fixed");
  const inOverlay = middle.slice(0, overlay + 1).find((at) => scrolls(at, vertical));
  if (inOverlay) return inOverlay;
  if (scrolls(pageScroller(), vertical)) return pageScroller();
  const panes = [middle, ...[0.15, 0.85].map((x) => lineage(elementAt(innerWidth * x, innerHeight / 2)))];
  return panes.map((line) => line.findLast((at) => scrolls(at, vertical))).find(Boolean);
}

/**
 * @param {Element} element
 * @param {boolean} vertical
 * @param {number} depth
 * @returns {Element | undefined}
 */
function scrollerInside(element, vertical, depth) {
  if (scrolls(element, vertical)) return element;
  for (const child of depth ? childrenOf(element) : []) {
    const found = child instanceof Element && scrollerInside(child, vertical, depth - 1);
    if (found) return found;
  }
  return undefined;
}

/**
 * Scrolls the pane that an element is, holds or lies in, or with id 0 the page.
 * @param {number} id
 * @param {string} direction
 * @returns {{scroller: number, moved: boolean}} No scroller means that only a wheel might do something.
 */
export function scrollPane(id, direction) {
  const vertical = direction !== "left" && direction !== "right";
  const element = id ? elementOf(id) : undefined;
  const pane = element
    ? (scrollerInside(element, vertical, 3) ?? lineage(element).find((at) => at !== pageScroller() && scrolls(at, vertical)))
    : mainScroller(vertical);
  if (!pane) return { scroller: 0, moved: false };
  if (pane !== pageScroller() && !hasRoom(overlap(boxOf(pane), viewportArea()))) {
    pane.scrollIntoView({ block: "center", behavior: "instant" });
  }
  const page = PAGE_FRACTION * (vertical ? Math.min(pane.clientHeight, innerHeight) : Math.min(pane.clientWidth, innerWidth));
  const distance = /top|bottom/.test(direction) ? pane.scrollHeight : page;
  const before = pane.scrollTop + pane.scrollLeft;
  pane.scrollBy({ [vertical ? "top" : "left"]: /up|top|left/.test(direction) ? -distance : distance, behavior: "instant" });
  return { scroller: idOf(pane), moved: pane.scrollTop + pane.scrollLeft !== before };
}

/**
 * @param {number} id
 * @param {ScrollLogicalPosition} align
 */
export async function scrollToElement(id, align) {
  const element = elementOf(id);
  if (!isRendered(element)) throw new Refusal("covered", "the element is hidden. Open what reveals it first.");
  element.scrollIntoView({
    block: boxOf(element).height > innerHeight ? "start" : align,
    inline: "nearest",
    behavior: "instant",
  });
  if (isRenderedLazily(element)) await holdStill(element, true);
}

/** The sizes that a screenshot needs, in CSS pixels. */
export function metrics() {
  const { scrollWidth, scrollHeight } = pageScroller() ?? { scrollWidth: 0, scrollHeight: 0 };
  return { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, scrollWidth, scrollHeight, ratio: devicePixelRatio };
}

/** @type {{event?: WheelEvent, activity: number}} */
let wheel = { activity: 0 };

export function expectWheel() {
  wheel = { activity: activityCount() };
  addEventListener("wheel", (event) => Object.assign(wheel, { event }), { capture: true, once: true, passive: true });
}

/** A wheel that the document never heard went to a frame inside it. */
export function wheelHadEffect() {
  return !wheel.event || wheel.event.defaultPrevented || wheel.activity !== activityCount();
}

/**
 * Whether an element that was scrolled to has ended up outside the viewport.
 * @param {number} id
 */
export function wasPushedAway(id) {
  const element = liveElement(id);
  if (!element || !isRendered(element)) return false;
  const { top, bottom } = boxOf(element);
  return bottom < 0 || top > innerHeight;
}
