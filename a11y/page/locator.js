// Finding an element again in a later load of its page. Its own text is never used, as that is what changes, and
// neither is its place in a list, as that would find another element without anybody noticing.
import { attr, childrenOf, is, isRendered, lineage, squash, tagOf } from "../../cdp/page/dom.js";
import { queryAll } from "../../cdp/page/survey.js";

/** @typedef {{ selector: string, label?: string, up?: number }} Locator */

const NAMING_ATTRIBUTES = "itemprop data-testid data-test-id data-test data-qa data-cy data-sku data-product-id".split(" ");
const GENERATED_NAME = /^(css|sc|jsx|svelte|emotion|ng|astro)-|^_|[:«]|\d{3}|\d[a-z]|[a-z]\d[A-Z]|^[a-z]{0,2}[A-Z]\w?[A-Z]\w*$/;
const MODULE_CLASS = /^([A-Za-z][A-Za-z-]*_[A-Za-z-]+__)[\w-]{5}$/;
// These come and go with the value itself.
const STATE_CLASS =
  /^(is|has)-|--|(^|[-_])(active|selected|hover|focus|loading|loaded|sale|up|down|positive|negative|red|green|in|out|on|off|success|danger|warning|(un)?available)([-_]|$)/i;
const TITLES = "h1, h2, h3, h4, h5, h6, a, th, dt, label, [itemprop=name], [class*=title i], [class*=name i]";
const MOST_ANCHORS = 6;
const MOST_LABEL_LEVELS = 6;

/**
 * What an element's markup calls it, as part of a selector.
 * @param {Element} element
 * @param {boolean} withGenerated Names that the site's next build will change count too.
 */
function markupNameOf(element, withGenerated) {
  const lasts = (/** @type {string} */ name) => withGenerated || !GENERATED_NAME.test(name);
  const id = attr(element, "id");
  if (id && !GENERATED_NAME.test(id)) return `#${CSS.escape(id)}`;
  const naming = NAMING_ATTRIBUTES.find((name) => attr(element, name));
  if (naming) return `[${naming}="${CSS.escape(attr(element, naming) ?? "")}"]`;
  const classes = (attr(element, "class") ?? "").split(/\s+/).flatMap((name) => {
    const stem = MODULE_CLASS.exec(name)?.[1];
    if (stem) return `[class*="${stem}"]`;
    return name && lasts(name) && (withGenerated || !STATE_CLASS.test(name)) ? `.${CSS.escape(name)}` : [];
  });
  return classes.slice(0, withGenerated ? 6 : 2).join("");
}

/**
 * A cell is known by its column, counted from both ends so that a new column is noticed.
 * @param {Element} element
 */
function columnOf(element) {
  if (!(element instanceof HTMLTableCellElement) || !element.parentElement) return "";
  const { cellIndex, parentElement } = element;
  return `:nth-child(${cellIndex + 1}):nth-last-child(${parentElement.childElementCount - cellIndex})`;
}

/**
 * Ever narrower selectors for an element. Each but one by id names what it lies in, so that a like element elsewhere
 * isn't taken for it once it has gone.
 * @param {Element} element
 * @param {boolean} withGenerated
 */
function selectorsFor(element, withGenerated) {
  const found = [];
  let [selector, anchors] = ["", 0];
  for (const at of lineage(element).filter((each) => each.getRootNode() === element.getRootNode())) {
    const marks = is(at, "html, body") ? "" : markupNameOf(at, withGenerated);
    // Up to the first element that has a name, each step is spelled out. Past that, wrappers may come and go.
    if (anchors && !marks) continue;
    const part = marks.startsWith("#") ? marks : CSS.escape(tagOf(at)) + (marks || columnOf(at));
    selector = selector ? `${part}${anchors ? " " : " > "}${selector}` : part;
    if (marks) anchors++;
    if (anchors >= 3 || marks.startsWith("#")) found.push(selector);
    if (anchors === MOST_ANCHORS) break;
  }
  return found.at(-1) === selector ? found : [...found, selector];
}

/** @param {string} text */
function digestOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16);
}

/**
 * Digests of the words that stand with an element: in the element before it, or in the ancestor so many levels up.
 * @param {Element} element
 * @param {number} up
 */
function labelsNear(element, up) {
  /** @type {(node: Node | null | undefined, isTitle: boolean) => { text: string, isTitle: boolean }[]} */
  const wordsIn = (node, isTitle) => {
    if (node instanceof Text) return /\p{L}/u.test(node.data) ? [{ text: squash(node.data), isTitle }] : [];
    if (!(node instanceof Element) || node === element || !isRendered(node)) return [];
    return childrenOf(node).flatMap((child) => wordsIn(child, isTitle || is(node, TITLES)));
  };
  const words = wordsIn(up ? lineage(element)[up] : element.previousElementSibling, false);
  // A title stays with its row, where a badge such as "Sale" moves on to another. Words with digits are likelier to change.
  const doubtOf = (/** @type {typeof words[0]} */ { text, isTitle }) => (isTitle ? 0 : 1 + Number(/\d/.test(text)));
  return words.sort((a, b) => doubtOf(a) - doubtOf(b)).map(({ text }) => digestOf(text));
}

/**
 * Tells an element from its likes by words that only it stands with.
 * @param {Element} element
 * @param {Element[]} others
 */
function labelAmong(element, others) {
  const isOwn = (/** @type {Element} */ holder) => !others.some((other) => lineage(other).includes(holder));
  const levels = lineage(element)
    .slice(1, MOST_LABEL_LEVELS + 1)
    .filter(isOwn)
    .map((_, index) => index + 1);
  // Among likes, the widest that is its own is its row, which holds the title.
  for (const up of others.length ? [...levels.reverse(), 0] : [0, ...levels]) {
    const taken = new Set(others.flatMap((other) => labelsNear(other, up)));
    const label = labelsNear(element, up).find((each) => !taken.has(each));
    if (label) return { label, up };
  }
  return undefined;
}

/** @param {Locator} locator */
export function locatedBy({ selector, label, up = 0 }) {
  // A former price often keeps its markup, inside something that strikes it out.
  const isStruck = (/** @type {Element} */ each) => getComputedStyle(each).textDecorationLine.includes("line-through");
  const stands = (/** @type {Element} */ element) => isRendered(element) && !lineage(element).slice(1).some(isStruck);
  return queryAll(selector).filter((element) => stands(element) && (!label || labelsNear(element, up).includes(label)));
}

/**
 * @param {Element} element
 * @returns {Locator | undefined}
 */
export function locatorFor(element) {
  for (const withGenerated of [false, true]) {
    const selectors = selectorsFor(element, withGenerated);
    const othersOf = (/** @type {string} */ selector) => locatedBy({ selector }).filter((other) => other !== element);
    const sole = selectors.find((selector) => !othersOf(selector).length);
    if (sole && markupNameOf(element, withGenerated)) return { selector: sole };
    // A bare tag says little, so its label goes with it even where it has no likes today.
    const selector = sole ?? selectors[selectors.length - 1];
    const label = labelAmong(element, othersOf(selector));
    if (label || sole) return { selector, ...label };
  }
  return undefined;
}
