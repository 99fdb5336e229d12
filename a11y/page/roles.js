// Chrome's own roles and names, with the gaps filled where it has only an internal role.
import { conceal, sensitiveFields } from "../../cdp/page/conceal.js";
import { attr, is, isFrame, isRendered, setOf, squash, tagOf } from "../../cdp/page/dom.js";
import { isEditable } from "../../cdp/page/fields.js";
import { toldSemantics, untoldSemantics } from "./probe.js";
import { textIn } from "./shown.js";

export const OPERABLE_ROLES = setOf(
  "button link checkbox radio switch textbox searchbox combobox slider spinbutton tab menuitem menuitemcheckbox menuitemradio option treeitem canvas video audio",
);
export const CELL_ROLES = setOf("cell gridcell columnheader rowheader");
/** Asking Chrome about these would only tell us that they are text or plain boxes. */
const ROLELESS_TAGS = setOf(
  "div span p code pre em strong b i u s small sub sup br dl dt dd thead tbody tfoot abbr cite kbd samp var time mark slot body html path g",
);
const ROLES_CHROME_WITHHOLDS = new Map([
  ["summary", "button"],
  ["canvas", "canvas"],
  ["video", "video"],
  ["audio", "audio"],
  ["option", "option"],
  ["table", "table"],
  ["tr", "row"],
  ["td", "cell"],
  ["th", "cell"],
]);

/** For what Chrome hasn't rendered yet. */
const ROLES_BY_MARKUP = [
  ["a[href]", "link"],
  ["button, input:is([type=submit], [type=button], [type=reset], [type=image], [type=file])", "button"],
  ["input[type=checkbox]", "checkbox"],
  ["input[type=radio]", "radio"],
  ["input[type=search]", "searchbox"],
  ["input[type=number]", "spinbutton"],
  ["input[type=range]", "slider"],
  ["select[multiple]", "listbox"],
  ["select", "combobox"],
  ["h1, h2, h3, h4, h5, h6", "heading"],
  ["ul, ol", "list"],
  ["li", "listitem"],
  ["article", "article"],
];
const ANY_BY_MARKUP = ROLES_BY_MARKUP.map(([selector]) => selector).join();

/**
 * Whether it lies far from the viewport under content-visibility: auto, where Chrome gives no role or name.
 * @param {Element} element
 */
const awaitsRendering = (element) =>
  !Element.prototype.checkVisibility.call(element, { contentVisibilityAuto: true }) &&
  isRendered(element) &&
  getComputedStyle(element).display !== "contents";

// These exist only while the script is first evaluated, and an element with the same id hides them.
const chromeRole = typeof getAccessibleRole === "function" ? getAccessibleRole : undefined;
const chromeName = typeof getAccessibleName === "function" ? getAccessibleName : undefined;

/**
 * @param {Element} element
 * @param {"role" | "name"} what
 * @returns {string}
 */
function askChrome(element, what) {
  if (chromeRole && chromeName) return (what === "role" ? chromeRole : chromeName)(element) ?? "";
  const told = toldSemantics.get(element);
  if (!told) untoldSemantics.add(element);
  return told?.[what] ?? "";
}

/**
 * The control that a label stands for, because the control itself isn't drawn.
 * @param {Element} element
 */
export function hiddenControlOf(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control instanceof HTMLInputElement && /checkbox|radio|file/.test(control.type) && !isRendered(control)
    ? control
    : undefined;
}

/**
 * The role, or "" for a plain box.
 * @param {Element} element
 */
export function roleOf(element) {
  const tag = tagOf(element);
  const declared = attr(element, "role");
  const editable = tag === "body" || attr(element, "contenteditable") !== null;
  if (!declared && !editable && ROLELESS_TAGS.has(tag)) return "";
  if (isFrame(element)) return "iframe";
  const standsFor = hiddenControlOf(element);
  if (standsFor) return standsFor.type === "file" ? "button" : standsFor.type;
  const role = askChrome(element, "role");
  if (role && role !== "generic" && role !== "none" && !(editable && !declared)) return role;
  if ((declared || is(element, ANY_BY_MARKUP)) && awaitsRendering(element)) {
    return declared?.split(" ")[0] || (ROLES_BY_MARKUP.find(([selector]) => is(element, selector))?.[1] ?? "");
  }
  if (isEditable(element)) return "textbox";
  return declared ? "" : (ROLES_CHROME_WITHHOLDS.get(tag) ?? "");
}

/**
 * The sensitive values that Chrome may have worked into an element's name.
 * @param {Element} element
 */
function embeddedValues(element) {
  const { ariaLabelledByElements, labels } = /** @type {HTMLInputElement} */ (element);
  const sources = [element, ...(ariaLabelledByElements ?? []), ...(labels instanceof NodeList ? labels : [])];
  const embedded = sensitiveFields.filter((field) => field !== element && sources.some((source) => source.contains(field)));
  return embedded.flatMap(({ value }) => [value, "•".repeat(value.length)]);
}

/**
 * Chrome names nothing that is inert, and misses some options and editors.
 * @param {Element} element
 */
function plainName(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  const label = labels instanceof NodeList ? labels[0] : undefined;
  const isNamedByContent =
    is(element, "a[href], button, [role=button], [role=option], [role^=menuitem], [role=tab]") ||
    (is(element, "h1, h2, h3, h4, h5, h6") && awaitsRendering(element));
  const source = isNamedByContent ? element : label;
  return attr(element, "aria-label") ?? attr(element, "data-placeholder") ?? (source ? textIn(source, 200) : "");
}

/** @param {Element} element */
export function nameOf(element) {
  let name = hiddenControlOf(element) ? /** @type {HTMLElement} */ (element).innerText : askChrome(element, "name");
  // Chrome appends the chosen file, which is the input's value and not its name.
  if (element instanceof HTMLInputElement && element.type === "file") name = name.replace(/: [^:]*$/, "");
  if (!name) name = plainName(element);
  if (sensitiveFields.length) name = conceal(name, embeddedValues(element));
  // Icon fonts put private-use characters into names, which nobody can read or type.
  return conceal(squash(name.replace(/\p{Co}/gu, "")));
}
