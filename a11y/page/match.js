// Finds the elements that one step of a target means.
import { conceal, concealsAnything, sensitiveKind } from "../../cdp/page/conceal.js";
import { attr, childrenOf, is, isFrame, isRendered, isWithin, lineage, parentOf, squash } from "../../cdp/page/dom.js";
import { elementOf, idOf, Refusal } from "../../cdp/page/ids.js";
import { allRoots, customElementsSeen, queryAll } from "../../cdp/page/survey.js";
import { affordanceOf } from "./line.js";
import { looking } from "./probe.js";
import { nameOf, OPERABLE_ROLES, roleOf } from "./roles.js";
import { isShown, shownRoots, textIn } from "./shown.js";
import { scrollState } from "./states.js";

/**
 * @typedef {{role: string, name?: string, css: string, tags: string}} Step
 * @typedef {{element: Element, rank: number}} Match Only the matches with the lowest rank count.
 */

const EXACT = 0;
const LOOSE = 1;
const HOLDS_WHOLE = 2;
const HOLDS_PART = 3;
const PARTIAL = 4;
/** Added to the rank of an element that a modal dialog or aria-hidden keeps out of the tree. */
const OUT_OF_REACH = 10;
const NO_MATCH = Infinity;

/** @type {(text: string) => string} */
export const loosen = (text) => text.replace(/[\s\u200b]/g, "").toLowerCase();

/**
 * @param {string} text
 * @param {string} wanted
 * @param {boolean} partly
 */
function rankText(text, wanted, partly) {
  if (text === wanted) return EXACT;
  if (loosen(text) === loosen(wanted)) return LOOSE;
  return partly && loosen(text).includes(loosen(wanted)) ? PARTIAL : NO_MATCH;
}

/**
 * Whether some run of text in a node is, whole, the wanted text.
 * @param {Node} node
 * @param {string} wanted Loosened.
 * @returns {boolean}
 */
function holdsWhole(node, wanted) {
  if (node instanceof Text) return loosen(conceal(node.data)) === wanted;
  if (!(node instanceof Element) || !isRendered(node)) return false;
  return loosen(textIn(node, wanted.length * 2 + 20)) === wanted || childrenOf(node).some((child) => holdsWhole(child, wanted));
}

const NEUTRAL_ATTRIBUTE = /^(class|href|type|style|name|value|target|rel|tabindex|disabled|data-.*|on.*)$/;

/**
 * Whether a link or a button can't have a name, as it has plain words of its own that the name lacks.
 * On a page with thousands of them, that spares asking Chrome about each.
 * @param {Element} element
 * @param {string} wanted Loosened.
 */
function isPlainlyAnother(element, wanted) {
  if (!(element instanceof HTMLAnchorElement || element instanceof HTMLButtonElement) || element.firstElementChild) return false;
  const text = element.textContent ?? "";
  if (/[^ -~\s]/.test(text) || wanted.includes(loosen(text)) || concealsAnything()) return false;
  return element.getAttributeNames().every((name) => NEUTRAL_ATTRIBUTE.test(name)) && !element.closest("label");
}

/**
 * @param {Element} element
 * @param {Step} step
 * @param {boolean} partly
 */
function rankByRole(element, { role, name }, partly) {
  if (role === "clickable") {
    const [parent, { cursor }] = [parentOf(element), getComputedStyle(element)];
    const ownCursor = parent && getComputedStyle(parent).cursor === cursor ? "" : cursor;
    if (!affordanceOf(element, ownCursor) || OPERABLE_ROLES.has(roleOf(element))) return NO_MATCH;
  } else if (role === "scrollable") {
    if (!scrollState(element) || !isRendered(element)) return NO_MATCH;
  } else if (roleOf(element) !== role) return NO_MATCH;
  if (name === undefined) return EXACT;
  const ownName = nameOf(element);
  const rank = rankText(ownName, name, partly);
  if (rank !== NO_MATCH || OPERABLE_ROLES.has(role) || (ownName && role !== "row")) return rank;
  const wanted = loosen(name);
  // textContent is far cheaper than visible text, but misses what shadow roots show.
  if (allRoots().length === 1 && !loosen(element.textContent ?? "").includes(wanted)) return NO_MATCH;
  if (holdsWhole(element, wanted)) return HOLDS_WHOLE;
  if (role === "clickable" || role === "cell" || role === "gridcell") return rankText(textIn(element, 500), name, partly);
  // Word edges keep "Order 1" from meaning "Order 12".
  const words = RegExp(`(?<![\\p{L}\\p{N}])${squash(name).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?![\\p{L}\\p{N}])`, "iu");
  const text = textIn(element, 5000);
  if (words.test(text)) return HOLDS_PART;
  return partly && loosen(text).includes(wanted) ? PARTIAL : NO_MATCH;
}

/**
 * The smallest elements that show the text.
 * @param {string} wanted
 * @param {boolean} partly
 * @returns {Match[]}
 */
export function matchText(wanted, partly) {
  const loose = loosen(wanted);
  /** @type {Map<Element, number>} */
  const ranks = new Map();
  for (const root of allRoots()) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = texts.nextNode(); node; node = texts.nextNode()) {
      const text = conceal(/** @type {Text} */ (node).data);
      const piece = loosen(text);
      const holder = piece && (loose.startsWith(piece) || (partly && piece.includes(loose))) && parentOf(node);
      if (!holder) continue;
      const parent = lineage(holder).find((at) => !is(at, "slot")) ?? holder;
      const isWhole = piece.length >= loose.length;
      const element = isWhole
        ? parent
        : lineage(parent).find((at) => loosen(textIn(at, wanted.length * 2 + 20)).length >= loose.length);
      if (!element) continue;
      const rank = rankText(isWhole ? squash(text) : textIn(element, wanted.length * 2 + 20), wanted, partly);
      // "Delete" is only a part of <button>Delete <b>account</b></button>.
      const isFragment = isWhole && !partly && isPartOfLongerText(element, loose);
      if (!isFragment) ranks.set(element, Math.min(rank, ranks.get(element) ?? NO_MATCH));
    }
  }
  for (const button of queryAll("input[type=submit], input[type=button], input[type=reset]")) {
    ranks.set(button, rankText(nameOf(button), wanted, partly));
  }
  return [...ranks].map(([element, rank]) => ({ element, rank }));
}

/**
 * @param {Element} element
 * @param {string} loose
 */
function isPartOfLongerText(element, loose) {
  const control = lineage(element).find((at) => is(at, "button, a[href], [role=button], [role=link]"));
  if (!control) return false;
  const block = lineage(element).find((at) => at === control || getComputedStyle(at).display !== "inline") ?? control;
  const words = (/** @type {string} */ text) => text.replace(/[^\p{L}]/gu, "");
  return words(loosen(textIn(block, 500))) !== words(loose);
}

/**
 * The values of the attributes whose content a selector tests. It refuses one that could test a concealed value.
 * @param {string} selector
 */
export function testedValues(selector) {
  return looking(() => {
    const sheet = new CSSStyleSheet();
    try {
      document.createDocumentFragment().querySelector(selector);
      // A selector that was left unclosed is closed by the parser, but would swallow the braces.
      sheet.insertRule(`${selector} {}`);
    } catch {
      throw new Refusal("bad_input", "that is not a valid CSS selector.");
    }
    // The parser's own spelling has the escapes and comments taken out.
    const { selectorText } = /** @type {CSSStyleRule} */ (sheet.cssRules[0]);
    const tests = [...selectorText.matchAll(/\[(?:\*?\|)?((?:\\.|[^\]=~|^$*])+)([~|^$*]?)=/g)];
    return tests.flatMap(([, name, operator]) => {
      const attribute = name.replaceAll("\\", "").toLowerCase();
      const values = queryAll(`[${name}]`).map((element) => {
        const value = attr(element, attribute) ?? "";
        const isGuarded = attribute === "value" && (sensitiveKind(element) || (operator && is(element, "[type=hidden]")));
        return (value && isGuarded) || conceal(value) !== value ? null : value;
      });
      // Guessing a whole token is hopeless, so only tests of a part matter for the rest.
      return [...new Set(values)].filter((value) => value === null || operator);
    });
  });
}

/**
 * Orders elements as the flat tree does.
 * @param {Element} a
 * @param {Element} b
 */
function inTreeOrder(a, b) {
  if (a.getRootNode() !== b.getRootNode()) {
    const [lineA, lineB] = [lineage(a).reverse(), lineage(b).reverse()];
    const fork = lineA.findIndex((at, index) => at !== lineB[index]);
    if (fork < 1 || !lineB[fork]) return lineA.length - lineB.length;
    const siblings = childrenOf(lineA[fork - 1]);
    return siblings.indexOf(lineA[fork]) - siblings.indexOf(lineB[fork]);
  }
  return a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/**
 * @param {Step} step
 * @param {boolean} partly
 * @param {(element: Element) => boolean} isInScope
 * @returns {Match[]}
 */
function candidatesFor(step, partly, isInScope) {
  if (step.role === "text") return matchText(step.name ?? "", partly).filter(({ element }) => isInScope(element));
  if (step.css) {
    return queryAll(step.css)
      .filter(isInScope)
      .map((element) => ({ element, rank: EXACT }));
  }
  const elements = new Set([...queryAll(step.tags ? `${step.tags}, [role]` : "[role]"), ...customElementsSeen]);
  const wanted = partly || step.name === undefined ? undefined : loosen(step.name);
  const mayFit = (/** @type {Element} */ element) => wanted === undefined || !isPlainlyAnother(element, wanted);
  return [...elements]
    .filter((element) => mayFit(element) && isInScope(element))
    .map((element) => ({ element, rank: rankByRole(element, step, partly) }));
}

/**
 * The matches of a step inside some elements (all of the page if none), and among them, in order,
 * the frames in which to go on looking.
 * @param {Step} step
 * @param {number[]} scopeIds
 * @param {boolean} partly
 */
export function match(step, scopeIds, partly) {
  return looking(() => {
    const scopes = new Set(scopeIds.map(elementOf));
    const isInScope = (/** @type {Element} */ element) => !scopes.size || lineage(parentOf(element)).some((at) => scopes.has(at));
    const roots = shownRoots();
    let matches = candidatesFor(step, partly, isInScope).filter(({ rank }) => rank !== NO_MATCH);
    for (const found of matches) {
      const select = found.element instanceof HTMLOptionElement && found.element.closest("select");
      const shown = select || found.element;
      if (!isShown(shown, roots)) found.rank += step.css || isRendered(shown) ? OUT_OF_REACH : NO_MATCH;
    }
    const best = matches.reduce((lowest, { rank }) => Math.min(lowest, rank), NO_MATCH);
    matches = matches.filter(({ rank }) => rank !== NO_MATCH && (rank === best || (partly && rank < OUT_OF_REACH)));
    if (best === HOLDS_WHOLE || best === HOLDS_PART) {
      const around = new Set(matches.flatMap(({ element }) => lineage(parentOf(element))));
      matches = matches.filter(({ element }) => !around.has(element));
    }
    const frames = queryAll("iframe, frame, object, embed")
      .filter(
        (frame) =>
          isFrame(frame) && (!scopes.size || [...scopes].some((scope) => isWithin(frame, scope))) && isShown(frame, roots),
      )
      .map((element) => ({ element, rank: -1 }));
    const all = [...matches, ...frames];
    if (frames.length || allRoots().length > 1 || customElementsSeen.size) all.sort((a, b) => inTreeOrder(a.element, b.element));
    return all.map(({ element, rank }) => ({ id: idOf(element), rank }));
  });
}
