// Remembers where the children of a long list lie, so that a look at the viewport measures only those near it.
import { boxOf, childrenOf, lineage, shadowOf } from "../../cdp/page/dom.js";
import { runningAnimations } from "../../cdp/page/settle.js";
import { floating, mutationListeners, sticking } from "../../cdp/page/survey.js";
import { inReadingOrder } from "./shown.js";

/**
 * @typedef {import("../../cdp/page/geometry.js").Area} Area
 *
 * @typedef {object} Span Where a child lay in the viewport when the list was measured.
 * @property {number} top
 * @property {number} bottom
 * @property {number} [spill] How far down its overflow goes, once that has mattered.
 *
 * @typedef {object} Layout
 * @property {string} size The list's own, when it was measured.
 * @property {Node[]} children
 * @property {(Span | undefined)[]} spans None for text, and for a child whose box doesn't say where it shows.
 */

const FEWEST_CHILDREN = 200;
const SLACK = 1;

/** @type {Map<Element, Layout>} */
const layouts = new Map();

/** @type {(outer: Node, inner: Node) => boolean} */
const holdsNode = (outer, inner) => Node.prototype.contains.call(outer, inner);

mutationListeners.push((records) => {
  for (const list of layouts.keys()) {
    const mayHaveMoved = records.some(
      ({ type, target }) => holdsNode(list, target) || (type === "attributes" && holdsNode(target, list)),
    );
    if (mayHaveMoved || !list.isConnected) layouts.delete(list);
  }
});

/**
 * @param {Node} child
 * @returns {Span | undefined}
 */
function spanOf(child) {
  if (!(child instanceof Element) || child instanceof HTMLInputElement) return undefined;
  const { top, bottom, width, height } = boxOf(child);
  return width || height ? { top, bottom } : undefined;
}

/**
 * The children that may show in a clip, or nothing if they haven't all moved as one.
 * @param {Layout} layout
 * @param {Area} clip
 * @param {Set<Node>} strays Children that may show anywhere.
 */
function childrenNear({ children, spans }, clip, strays) {
  const isPlaced = (/** @type {Span | undefined} */ span, /** @type {number} */ index) => !!span && !strays.has(children[index]);
  const shiftOf = (/** @type {number} */ index) => boxOf(/** @type {Element} */ (children[index])).top - (spans[index]?.top ?? 0);
  const [first, last] = [spans.findIndex(isPlaced), spans.findLastIndex(isPlaced)];
  if (first < 0) return children;
  const shift = shiftOf(first);
  const hasMoved = (/** @type {number} */ index) => Math.abs(shiftOf(index) - shift) > SLACK;
  if (hasMoved(last)) return undefined;
  const [from, to] = [clip.top - shift - SLACK, clip.bottom - shift + SLACK];
  /** @type {Node[]} */
  const near = [];
  for (let index = 0; index < children.length; index++) {
    const [child, span] = [children[index], spans[index]];
    if (!span || (strays.size && strays.has(child))) {
      const isLoneSpace = near.at(-1) !== children[index - 1] && child instanceof Text && !child.data.trim();
      if (!isLoneSpace) near.push(child);
      continue;
    }
    if (span.top > to) continue;
    if (span.bottom < from) span.spill ??= span.top + /** @type {Element} */ (child).scrollHeight;
    if (Math.max(span.bottom, span.spill ?? -Infinity) < from) continue;
    if (hasMoved(index)) return undefined;
    near.push(child);
  }
  return near;
}

/**
 * An element's children in reading order, less some of those that can't show in a clip.
 * @param {Element} list
 * @param {Area} clip
 * @param {Set<Element>} [detours]
 * @returns {Node[]}
 */
export function childrenInClip(list, clip, detours) {
  let layout = shadowOf(list) ? undefined : layouts.get(list);
  const children = layout?.children ?? inReadingOrder(childrenOf(list));
  if (children.length < FEWEST_CHILDREN || shadowOf(list) || list instanceof HTMLSlotElement) return children;

  const animated = runningAnimations().map(({ effect }) => /** @type {KeyframeEffect} */ (effect).target);
  /** @type {Set<Node>} */
  const strays = new Set([...(detours ?? []), ...floating, ...[...sticking, ...animated].flatMap(lineage)]);
  const { width, height } = boxOf(list);
  const size = [width, height, list.scrollHeight].map(Math.round).join();
  const near = layout?.size === size && childrenNear(layout, clip, strays);
  if (near) return near;
  layout = { size, children, spans: children.map((child) => (strays.has(child) ? undefined : spanOf(child))) };
  layouts.set(list, layout);
  return childrenNear(layout, clip, strays) ?? children;
}
