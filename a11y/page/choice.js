// Finds the options of a dropdown that the page draws itself.
import { attr, boxOf, focusedElement, is, isWithin, lineage, shorten } from "../../cdp/page/dom.js";
import { fieldValue, isEditable } from "../../cdp/page/fields.js";
import { elementOf, idOf, liveElement, Refusal } from "../../cdp/page/ids.js";
import { changedElements } from "../../cdp/page/settle.js";
import { queryAll, refreshSurvey } from "../../cdp/page/survey.js";
import { loosen, matchText } from "./match.js";
import { looking } from "./probe.js";
import { nameOf } from "./roles.js";
import { isShown, shownRoots, textIn } from "./shown.js";

const OPTIONS = "[role=option], [role^=menuitem], [role=treeitem], [role=radio]";

/** @type {WeakMap<Element, string>} What each option said when it was found, as it may be gone once clicked. */
const optionNames = new WeakMap();

/**
 * The options on show that belong to a dropdown: those inside it or in the list that it names.
 * If it names none, those that appeared when it was opened.
 * @param {Element} dropdown
 * @param {string} selector
 */
function optionsOf(dropdown, selector) {
  const roots = shownRoots();
  const shown = queryAll(selector).filter((option) => option !== dropdown && isShown(option, roots));
  const focused = focusedElement();
  const owners = [dropdown, ...dropdown.querySelectorAll("[aria-controls], [aria-owns]")];
  if (focused && attr(dropdown, "aria-expanded") === "true") owners.push(focused);
  const ids = owners.flatMap((owner) => `${attr(owner, "aria-controls") ?? ""} ${attr(owner, "aria-owns") ?? ""}`.split(" "));
  const own = shown.filter((option) => lineage(option).some((at) => at === dropdown || ids.includes(attr(at, "id") || "?")));
  return own.length || attr(dropdown, "aria-expanded") === "false" ? own : shown.filter(hasJustAppeared);
}

/** @type {(element: Element) => boolean} */
const hasJustAppeared = (element) => lineage(element).some((at) => changedElements.has(at) && !is(at, "html, body"));

/**
 * Whether an option is chosen. In a combobox aria-selected may only mean that it is highlighted.
 * @param {Element} dropdown
 * @param {Element} option
 */
function isChosen(dropdown, option) {
  if (attr(option, "aria-checked") === "true") return true;
  const name = loosen(nameOf(option));
  const shownValues = [...dropdown.querySelectorAll("*")].filter(
    (inner) => !inner.closest(OPTIONS) && loosen(textIn(inner, 200)) === name,
  );
  return is(dropdown, "[role=listbox]") ? attr(option, "aria-selected") === "true" : shownValues.length > 0;
}

/**
 * @param {number} id
 * @param {string} wanted
 */
export function choice(id, wanted) {
  return looking(() => {
    const dropdown = elementOf(id);
    let options = optionsOf(dropdown, OPTIONS);
    if (!options.length)
      options = optionsOf(dropdown, "a[href], button, [role=button]").filter((option) => !isWithin(option, dropdown));
    /** @type {((option: Element) => boolean)[]} */
    const tests = [
      (option) => nameOf(option) === wanted,
      (option) => loosen(nameOf(option)) === loosen(wanted),
      (option) => (attr(option, "data-value") ?? attr(option, "value")) === wanted,
    ];
    let found = tests.map((test) => options.filter(test)).find((matches) => matches.length) ?? [];
    if (!options.length) {
      // Its options have no roles.
      const roots = shownRoots();
      const texts = matchText(wanted, false).filter(({ element, rank }) => rank < Infinity && isShown(element, roots));
      found = texts.map(({ element }) => element).filter((element) => hasJustAppeared(element) && !isWithin(element, dropdown));
    }
    if (found.length > 1) throw new Refusal("ambiguous", `${found.length} options have that name. Click the one that you mean.`);
    const [option] = found;
    if (option) optionNames.set(option, nameOf(option) || wanted);
    const focused = focusedElement();
    const isSearch =
      focused && isEditable(focused) && !is(focused, "[readonly]") && (isWithin(focused, dropdown) || hasJustAppeared(focused));
    return {
      isOpen: options.length > 0 || attr(dropdown, "aria-expanded") === "true",
      option: option ? idOf(option) : 0,
      search: isSearch ? idOf(focused) : 0,
      isChosen: !!option && isChosen(dropdown, option),
      others: options.slice(0, 20).map((other) => `option ${JSON.stringify(shorten(nameOf(other), 60))}`),
    };
  });
}

/**
 * The widget that a library put in the place of a select which it hid, or else the element itself.
 * @param {number} id
 */
export function dropdownFor(id) {
  const element = elementOf(id);
  const { width, height } = boxOf(element);
  if (!(element instanceof HTMLSelectElement) || (width > 2 && height > 2)) return id;
  const widgets = "[role=combobox], [role=listbox], [aria-haspopup]";
  const beside = element.nextElementSibling;
  const widget =
    (beside && (is(beside, widgets) ? beside : beside.querySelector(widgets))) ?? element.parentElement?.closest(widgets);
  return widget ? idOf(widget) : id;
}

/**
 * Throws if the list is still open with the option unmarked, and the dropdown doesn't show it either.
 * @param {number} id
 * @param {number} optionId
 */
export function confirmChoice(id, optionId) {
  refreshSurvey();
  const [dropdown, option] = [liveElement(id), liveElement(optionId)];
  if (!dropdown || !option || !isShown(option, shownRoots()) || is(option, "[aria-selected=true], [aria-checked=true]")) return;
  const name = loosen(optionNames.get(option) ?? "");
  const value = isEditable(dropdown) ? fieldValue(dropdown) : textIn(dropdown, 2000, (inner) => is(inner, OPTIONS));
  if (!loosen(value).includes(name)) throw new Refusal("disabled", "the option was clicked, but the dropdown didn't take it.");
}
