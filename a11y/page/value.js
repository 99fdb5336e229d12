// One value of a page, as a person reads it.
import { conceal } from "../../cdp/page/conceal.js";
import { boxOf, childrenOf, is, isRendered, lineage, parentOf, squash } from "../../cdp/page/dom.js";
import { elementOf, Refusal } from "../../cdp/page/ids.js";
import { locatedBy, locatorFor } from "./locator.js";
import { looking } from "./probe.js";

/** @import { Locator } from "./locator.js" */

const LONGEST_VALUE_READ = 1000;
const LARGEST_PRODUCT_DATA = 500_000;
const RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/**
 * Whether an element is there for screen readers alone, and so repeats what is drawn beside it.
 * @param {Element} element
 */
function isOnlySpoken(element) {
  const { position, opacity, clip } = getComputedStyle(element);
  return position === "absolute" && (opacity === "0" || clip !== "auto" || boxOf(element).width <= 1);
}

/**
 * The text that is drawn in an element, less a struck-out former price. Cents in small or raised type become superscripts.
 * @param {Element} holder
 */
function drawnText(holder) {
  let [text, digitSize] = ["", 0];
  /** @param {Element} element */
  const gather = (element) => {
    const style = getComputedStyle(element);
    const isStruck = style.textDecorationLine.includes("line-through");
    if (isStruck || !isRendered(element) || is(element, "textarea, select") || isOnlySpoken(element)) return;
    const size = Number.parseFloat(style.fontSize);
    const gap = style.display === "inline" && !is(element, "br") ? "" : " ";
    text += gap;
    for (const child of childrenOf(element)) {
      if (text.length > LONGEST_VALUE_READ) break;
      if (child instanceof Element) gather(child);
      if (!(child instanceof Text)) continue;
      const isSetApart = size < digitSize * 0.9 || style.verticalAlign === "super";
      if (isSetApart && /^\s*[.,]?\d\d\s*$/.test(child.data) && /\d\s*[.,]?\s*$/.test(text)) {
        text = text.replace(/[\s.,]+$/, "") + child.data.replace(/\D/g, "").replace(/\d/g, (digit) => RAISED_DIGITS[+digit]);
        continue;
      }
      text += conceal(child.data).replace(/\s+/g, " ");
      if (/\d/.test(child.data)) digitSize = size;
    }
    text += gap;
  };
  gather(holder);
  return conceal(squash(text));
}

/**
 * A price is often in pieces, of which a click hits one. This is the element that holds them all.
 * @param {Element} piece
 * @returns {Element}
 */
function wholeValueAround(piece) {
  const parent = parentOf(piece);
  if (!parent || is(parent, "body, tr")) return piece;
  const [own, whole] = [drawnText(piece), drawnText(parent)];
  const isOnePrice = /^[\p{Sc}\s-]*\d[\d.,' ]*[⁰¹²³⁴-⁹]{0,2}[\p{Sc}\s-]*$/u.test(whole) && !/\d \d/.test(whole.replace(own, "0"));
  return whole !== own && isOnePrice ? wholeValueAround(parent) : piece;
}

function productData() {
  return [...document.querySelectorAll('script[type="application/ld+json" i]')]
    .map((script) => script.textContent ?? "")
    .filter((text) => text.length < LARGEST_PRODUCT_DATA && /offers/.test(text))
    .slice(0, 20);
}

/** @param {Element} element */
function describeValue(element) {
  const locator = locatorFor(element);
  if (!locator) {
    throw new Refusal(
      "ambiguous",
      "only its place tells that element from others like it, so a watch could come to read the wrong one. Pick a value that has a label or a name beside it.",
    );
  }
  return { locator, matches: 1, text: drawnText(element), data: productData() };
}

/** @param {number} id */
export function pickedValue(id) {
  return looking(() => describeValue(wholeValueAround(elementOf(id))));
}

/**
 * @param {Locator} locator
 * @param {boolean} withData
 */
export function locatedValue(locator, withData) {
  if (!CSS.supports(`selector(${locator.selector})`)) throw new Refusal("bad_input", "that is not one valid CSS selector.");
  return looking(() => {
    const found = locatedBy(locator);
    const element = found.length === 1 ? found[0] : null;
    return {
      locator,
      matches: found.length,
      text: element ? drawnText(element) : "",
      isBusy: lineage(element).some((at) => is(at, "[aria-busy=true]")),
      data: withData ? productData() : [],
    };
  });
}
