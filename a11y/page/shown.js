// What a person can see and reach: everything but hidden, inert and behind-modal content.

import { conceal } from "../../cdp/page/conceal.js";
import {
  attr,
  boxOf,
  childrenOf,
  elementAt,
  is,
  isRendered,
  isWithin,
  lineage,
  setOf,
  squash,
  tagOf,
} from "../../cdp/page/dom.js";
import { hasRoom, overlap, viewportArea } from "../../cdp/page/geometry.js";
import { isUnseen } from "../../cdp/page/surfaces.js";
import { floating, tracking } from "../../cdp/page/survey.js";

const allDialogs = tracking("dialog, [aria-modal=true]");
const NEVER_SHOWN = setOf("script style template noscript head meta link title datalist defs desc source track");

/**
 * Whether markup alone takes an element and all it holds out of the tree.
 * @param {Element} element
 */
export function isExcluded(element) {
  const tag = tagOf(element);
  if (NEVER_SHOWN.has(tag) || attr(element, "aria-hidden") === "true" || attr(element, "inert") !== null) return true;
  return tag === "select" && isSuperseded(element);
}

/**
 * Whether a library has hidden a select, and drawn a dropdown of its own for it.
 * @param {Element} select
 */
export const isSuperseded = (select) => !isRendered(select) || (attr(select, "tabindex") === "-1" && isUnseen(select));

/**
 * Whether a box is folded shut, as an accordion's is, and so shows nothing that it holds.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isFolded(element, style) {
  if (style.contentVisibility === "hidden") return true;
  if (style.overflowY === "visible" || style.display === "contents" || is(element, "html, body")) return false;
  const { width, height } = boxOf(element);
  // Code editors keep the field that takes their keys in a box of no size.
  return (!width || !height) && !(width < 5 && element.firstElementChild instanceof HTMLTextAreaElement);
}

/** @param {Element} element */
function isOnTop(element) {
  const area = overlap(boxOf(element), viewportArea());
  return hasRoom(area) && isWithin(elementAt((area.left + area.right) / 2, (area.top + area.bottom) / 2), element);
}

/** The modal dialog that holds the page back, if any. */
export function activeModal() {
  const open = allDialogs().filter((dialog) => {
    if (!is(dialog, ":modal, [aria-modal=true]")) return false;
    const isFadedOut = !dialog.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    const isExposed = is(dialog, ":modal") || !lineage(dialog).some(isExcluded);
    return !isFadedOut && isExposed && hasRoom(overlap(boxOf(dialog), viewportArea()));
  });
  return open.findLast(isOnTop) ?? open.findLast((dialog) => is(dialog, ":modal")) ?? open.at(-1);
}

/**
 * Where a look at the page starts: its root, or a modal dialog and the menus that it opened elsewhere.
 * @returns {Element[]}
 */
export function shownRoots() {
  const modal = activeModal();
  if (!modal) return document.documentElement ? [document.documentElement] : [];
  if (is(modal, ":modal")) return [modal];
  const isAboveModal = (/** @type {Element} */ element) => {
    const followsIt = modal.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
    const overlapsIt = hasRoom(overlap(boxOf(element), boxOf(modal)));
    return (followsIt || overlapsIt) && !isWithin(element, modal) && !isWithin(modal, element) && isOnTop(element);
  };
  const above = [...floating].filter((element) => isAboveModal(element) && !lineage(element).some(isExcluded));
  return [modal, ...above.filter((element) => !above.some((other) => other !== element && isWithin(element, other)))];
}

/**
 * Whether a walk from these roots would reach the element.
 * @param {Element} element
 * @param {Element[]} roots
 */
export function isShown(element, roots) {
  if (!isRendered(element)) return false;
  for (const at of lineage(element)) {
    if (isExcluded(at) || (at !== element && isFolded(at, getComputedStyle(at)))) return false;
    if (roots.includes(at)) return true;
  }
  return false;
}

/**
 * The visible text in a node, on one line. It stops soon after the limit.
 * @param {Node} node
 * @param {number} limit
 * @param {(element: Element) => boolean} [skip]
 */
export function textIn(node, limit, skip) {
  let text = "";
  /** @param {Node} at */
  const gather = (at) => {
    if (at instanceof Text) text = (text + conceal(at.data)).replace(/\s+/g, " ");
    if (!(at instanceof Element) || isExcluded(at) || is(at, "select, textarea") || skip?.(at) || !isRendered(at)) return;
    const gap = tagOf(at) !== "br" && getComputedStyle(at).display === "inline" ? "" : " ";
    text += gap;
    for (const child of childrenOf(at)) if (text.length <= limit + 2) gather(child);
    text += gap;
  };
  gather(node);
  return conceal(squash(text));
}

/**
 * Virtual grids reuse their rows, and say each one's place in an attribute.
 * @param {Node[]} nodes
 */
export function inReadingOrder(nodes) {
  const placeOf = (/** @type {Node} */ node) => (node instanceof Element ? Number(attr(node, "aria-rowindex")) : 0);
  return nodes.length > 1 && placeOf(nodes[0]) && nodes.every(placeOf) ? nodes.sort((a, b) => placeOf(a) - placeOf(b)) : nodes;
}
