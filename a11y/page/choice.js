// Finds the options of a dropdown that the page draws itself.
import { attr, focusedElement, is, isWithin, lineage, shorten } from "../../cdp/page/dom.js";
import { fieldValue, isEditable } from "../../cdp/page/fields.js";
import { elementOf, idOf, liveElement, Refusal } from "../../cdp/page/ids.js";
import { changedElements } from "../../cdp/page/settle.js";
import { mutationListeners, queryAll, refreshSurvey } from "../../cdp/page/survey.js";
import { loosen, matchText } from "./match.js";
import { looking } from "./probe.js";
import { nameOf } from "./roles.js";
import { isShown, isSuperseded, shownRoots, textIn } from "./shown.js";

const OPTIONS = "[role=option], [role^=menuitem], [role=treeitem], [role=radio]";
const WIDGETS = "[role=combobox], [role=listbox], [aria-haspopup]";

/** How things stood when the option was found. */
let beforeChoice = { value: "", hasWritten: true };

mutationListeners.push((records) => {
  beforeChoice.hasWritten ||= records.some(({ type, addedNodes }) => type === "characterData" || addedNodes.length);
});

/** @type {(element: Element) => boolean} */
const hasJustAppeared = (element) => lineage(element).some((at) => changedElements.has(at) && !is(at, "html, body"));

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
  return own.length ? own : shown.filter(hasJustAppeared);
}

/** @type {(dropdown: Element) => string} */
const shownChoice = (dropdown) => (isEditable(dropdown) ? fieldValue(dropdown) : (dropdown.textContent ?? ""));

/**
 * Whether an option is chosen. In a combobox aria-selected may only mean that it is highlighted,
 * so the dropdown must show it too.
 * @param {Element} dropdown
 * @param {Element} option
 */
function isChosen(dropdown, option) {
  const isMarked = is(option, "[aria-selected=true]");
  if (is(option, "[aria-checked=true]") || (isMarked && is(dropdown, "[role=listbox]"))) return true;
  const name = loosen(nameOf(option) || textIn(option, 200));
  const isListed =
    isMarked && !isWithin(option, dropdown) && !isEditable(dropdown) && loosen(shownChoice(dropdown)).split(",").includes(name);
  const chips = [...dropdown.querySelectorAll("*")].filter((inner) => !isWithin(inner, option) && !isWithin(option, inner));
  return isListed || chips.some((chip) => loosen(textIn(chip, 200)) === name);
}

/**
 * @param {Element} dropdown
 * @param {string} wanted
 * @returns {{options: Element[], found: Element[]}}
 */
function search(dropdown, wanted) {
  const isOutside = (/** @type {Element} */ element) => !isWithin(element, dropdown);
  let options = optionsOf(dropdown, OPTIONS);
  if (!options.length) options = optionsOf(dropdown, "a[href], button, [role=button]").filter(isOutside);
  /** @type {((option: Element) => boolean)[]} */
  const tests = [
    (option) => nameOf(option) === wanted,
    (option) => loosen(nameOf(option)) === loosen(wanted),
    (option) => (attr(option, "data-value") ?? attr(option, "value")) === wanted,
  ];
  const found = tests.map((test) => options.filter(test)).find((matches) => matches.length);
  if (found || options.some((option) => is(option, OPTIONS))) return { options, found: found ?? [] };
  // Its options have no roles.
  const roots = shownRoots();
  const texts = matchText(wanted, false).filter(({ element, rank }) => rank < Infinity && isShown(element, roots));
  return {
    options,
    found: texts.map(({ element }) => element).filter((element) => hasJustAppeared(element) && isOutside(element)),
  };
}

/**
 * @param {number} id
 * @param {string} wanted
 * @param {boolean} wasClicked
 */
export function choice(id, wanted, wasClicked) {
  return looking(() => {
    const dropdown = elementOf(id);
    const expanded = attr(dropdown, "aria-expanded");
    // Without the attribute, only a plain list is open before it has been clicked.
    if (!wasClicked && expanded !== "true" && (expanded || !dropdown.querySelector(OPTIONS))) return { isOpen: false };
    const { options, found } = search(dropdown, wanted);
    // Some dropdowns show their value as an option too, ahead of the list.
    if (found.length > 1 && !found.every((option) => isWithin(option, dropdown))) {
      throw new Refusal("ambiguous", `${found.length} options have that name. Click the one that you mean.`);
    }
    const option = found.at(-1);
    beforeChoice = { value: shownChoice(dropdown), hasWritten: false };
    const focused = focusedElement();
    const isSearch = focused && isEditable(focused) && !is(focused, "[readonly], [aria-readonly=true]");
    return {
      isOpen: true,
      option: option ? idOf(option) : 0,
      search: isSearch && (isWithin(focused, dropdown) || hasJustAppeared(focused)) ? idOf(focused) : 0,
      isChosen: !!option && isChosen(dropdown, option),
      others: options.slice(0, 20).map((other) => `option ${JSON.stringify(shorten(nameOf(other), 60))}`),
    };
  });
}

/**
 * The widget that a library put in the place of a select, or else the element itself.
 * @param {number} id
 */
export function dropdownFor(id) {
  const element = elementOf(id);
  if (!(element instanceof HTMLSelectElement) || !isSuperseded(element)) return id;
  const beside = element.nextElementSibling;
  const widget =
    element.parentElement?.closest(WIDGETS) ?? (beside && (is(beside, WIDGETS) ? beside : beside.querySelector(WIDGETS)));
  return widget ? idOf(widget) : id;
}

/**
 * Throws if the click on an option neither marked it, nor changed the dropdown's value, nor wrote anything anywhere.
 * @param {number} id
 * @param {number} optionId
 * @returns {boolean} Whether the list is still open.
 */
export function confirmChoice(id, optionId) {
  refreshSurvey();
  const [dropdown, option] = [liveElement(id), liveElement(optionId)];
  if (!dropdown) return false;
  // A menu's item may do anything at all.
  const isMarked = option && is(option, "[aria-selected=true], [aria-checked=true], [role=menuitem], a, button, [role=button]");
  if (!isMarked && !beforeChoice.hasWritten && shownChoice(dropdown) === beforeChoice.value) {
    throw new Refusal("disabled", "the option was clicked, but the dropdown didn't take it.");
  }
  return attr(dropdown, "aria-expanded") === "true";
}
