// A selector that hides one element, and its like, on later visits. It holds names from the markup and no text.
import { attr, boxOf, is, lineage, tagOf } from "../../cdp/page/dom.js";
import { elementOf, Refusal } from "../../cdp/page/ids.js";

const MOST_SELECTOR_STEPS = 5;
const MOST_TWINS = 8;

/**
 * Whether an id or a class is an author's name for a part of the layout. One with a run of digits is generated or
 * identifies something, and one that repeats a phrase of the page would keep its text.
 * @param {string} name
 * @param {Element} element
 */
function isLayoutName(name, element) {
  const words = name.toLowerCase().split(/[-_]+/);
  const isQuote = words.length > 1 && element.textContent?.toLowerCase().replace(/\W+/g, " ").includes(words.join(" "));
  return /^[A-Za-z_][\w-]{0,39}$/.test(name) && !/\d{3}|\d\D+\d/.test(name) && !isQuote;
}

/**
 * @param {Element} element
 * @param {boolean} byPlace
 */
function selectorStep(element, byPlace) {
  const tag = tagOf(element);
  const id = attr(element, "id") ?? "";
  if (isLayoutName(id, element) && !byPlace) return `${tag}#${id}`;
  const classes = (attr(element, "class") ?? "").split(/\s+/).filter((name) => isLayoutName(name, element));
  const named = [tag, ...classes.slice(0, 2)].join(".");
  const alike = [...(element.parentElement?.children ?? [])].filter((other) => tagOf(other) === tag);
  return alike.length > 1 && (byPlace || !classes.length) ? `${named}:nth-of-type(${alike.indexOf(element) + 1})` : named;
}

/** @param {number} id */
export function selectorToHide(id) {
  const line = lineage(elementOf(id));
  // A style sheet of the document doesn't reach into a shadow root.
  let [element] = line.slice(line.findLastIndex((at) => at.getRootNode() !== document) + 1);
  if (is(element, "html, body")) throw new Refusal("bad_input", "that is the whole page. Pick a part of it.");
  // A wrapper with nothing else in it would stay as a hole.
  const isOnlyAround = (/** @type {Element | null} */ parent) =>
    parent && !is(parent, "body, main") && parent.children.length === 1 && boxOf(parent).height < boxOf(element).height + 24;
  while (
    element.parentElement &&
    isOnlyAround(element.parentElement) &&
    element.parentElement.textContent?.trim() === element.textContent?.trim()
  ) {
    element = element.parentElement;
  }
  for (const byPlace of [false, true]) {
    /** @type {string[]} */
    const steps = [];
    for (const at of lineage(element).slice(0, MOST_SELECTOR_STEPS)) {
      steps.unshift(selectorStep(at, byPlace));
      const selector = steps.join(" > ");
      const matches = [...document.querySelectorAll(selector)];
      // Others are hidden with it only if they are of its class and size, as the slots of one ad are.
      const isTwin = (/** @type {Element} */ other) =>
        /^[^:]*\.[^:]*$/.test(steps.at(-1) ?? "") &&
        boxOf(other).height === boxOf(element).height &&
        other.parentElement !== element.parentElement;
      const isAnchored = /[#.]/.test(selector) || is(at, "body");
      if (isAnchored && matches.length <= MOST_TWINS && matches.every((other) => other === element || isTwin(other)))
        return selector;
    }
  }
  return "";
}
