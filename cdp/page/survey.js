// What can't be found cheaply on demand: shadow roots, and elements that are positioned away from
// their parents. One pass finds them, and after that only what mutated is looked at again.
import { BANNER, closedRoots, is, shadowOf, tagOf } from "./dom.js";

const MOST_DIRTY = 2000;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };

/** @type {Set<ShadowRoot>} */
const shadowRoots = new Set();
/** @type {Set<Element>} */
export const floating = new Set();
/** @type {Set<Element>} Those that stick to the top or the bottom as the page scrolls. */
export const sticking = new Set();
/** @type {Set<Element>} */
export const customElementsSeen = new Set();
/** @type {Set<Element>} */
const dirty = new Set();
let allDirty = true;

/** @type {((records: MutationRecord[]) => void)[]} */
export const mutationListeners = [];

const observer = new MutationObserver(noteMutations);

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  for (const listener of mutationListeners) listener(records);
  if (allDirty) return;
  for (const record of records) {
    for (const node of record.type === "attributes" ? [record.target] : record.addedNodes) {
      if (node instanceof Element) dirty.add(node);
    }
  }
  if (dirty.size > MOST_DIRTY) forgetSurvey();
}

/** Makes the next use look at the whole document again. */
export function forgetSurvey() {
  allDirty = true;
  dirty.clear();
}

/** @type {Map<string, Set<Element>>} */
const trackedBySelector = new Map();

/**
 * Returns a queryAll, in no order, that costs by the matches and not by the size of the page.
 * @param {string} selector It must depend on tags and attributes alone.
 */
export function tracking(selector) {
  /** @type {Set<Element>} */
  const found = new Set();
  trackedBySelector.set(selector, found);
  return () => {
    for (const element of found) if (!element.isConnected || !is(element, selector)) found.delete(element);
    return [...found];
  };
}

/** @param {Element | Document | ShadowRoot} within */
function surveyInside(within) {
  const query =
    within instanceof Element ? Element.prototype.querySelectorAll.bind(within) : within.querySelectorAll.bind(within);
  for (const element of query("*")) surveyElement(element);
  for (const [selector, found] of trackedBySelector) {
    if (within instanceof Element && is(within, selector)) found.add(within);
    for (const element of query(selector)) found.add(element);
  }
}

/** @param {Element} element */
function surveyElement(element) {
  const tag = tagOf(element);
  if (tag === BANNER) return;
  if (tag.includes("-")) customElementsSeen.add(element);
  const style = getComputedStyle(element);
  const { position } = style;
  if (position === "sticky" && (style.top !== "auto" || style.bottom !== "auto")) sticking.add(element);
  else if (sticking.size) sticking.delete(element);
  if (position === "fixed" || position === "absolute") floating.add(element);
  else floating.delete(element);
  const root = shadowOf(element);
  if (root) surveyRoot(root);
}

/** @param {Document | ShadowRoot} root */
function surveyRoot(root) {
  if (root instanceof ShadowRoot) shadowRoots.add(root);
  observer.observe(root, OBSERVED);
  surveyInside(root);
}

/**
 * Takes in a shadow root, which appears without any mutation.
 * @param {ShadowRoot} root
 */
export function adoptRoot(root) {
  if (shadowRoots.has(root) || tagOf(root.host) === BANNER) return;
  if (root.mode === "closed") closedRoots.set(root.host, root);
  surveyRoot(root);
}

/** Brings the survey up to date. */
export function refreshSurvey() {
  const records = observer.takeRecords();
  if (records.length) noteMutations(records);
  if (allDirty) surveyRoot(document);
  for (const element of dirty) {
    if (!element.isConnected || (element.parentElement && dirty.has(element.parentElement))) continue;
    surveyElement(element);
    surveyInside(element);
  }
  allDirty = false;
  dirty.clear();
  for (const found of /** @type {Set<Node>[]} */ ([shadowRoots, floating, sticking, customElementsSeen])) {
    for (const node of found) if (!node.isConnected) found.delete(node);
  }
  for (const element of customElementsSeen) if (element.shadowRoot) adoptRoot(element.shadowRoot);
}

/** @returns {(Document | ShadowRoot)[]} */
export const allRoots = () => [document, ...shadowRoots];

/**
 * querySelectorAll across shadow roots.
 * @param {string} selector
 */
export const queryAll = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
