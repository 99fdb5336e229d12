// The value and states that follow a role and a name on a tree line.
import { conceal, sensitiveKind } from "../../cdp/page/conceal.js";
import { attr, is, nearest, setOf, shorten, squash } from "../../cdp/page/dom.js";
import { fieldValue, isEditable } from "../../cdp/page/fields.js";
import { scrolls } from "../../cdp/page/scroll.js";
import { hiddenControlOf } from "./roles.js";
import { textIn } from "./shown.js";

const LONGEST_VALUE = 300;
const MOST_OPTIONS = 8;
const TYPES_WORTH_SAYING = setOf("date time datetime-local month week color file password");

/** @type {(key: string, text: string, limit: number) => string} */
export const labelled = (key, text, limit) => `${key}=${JSON.stringify(shorten(conceal(text), limit))}`;

/**
 * @param {Element} element
 * @param {string} role
 */
export function shownValue(element, role) {
  if (sensitiveKind(element)) return "";
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (element instanceof HTMLInputElement && element.type === "file")
    return [...(element.files ?? [])].map(({ name }) => name).join(", ");
  if (isEditable(element)) return fieldValue(element);
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLProgressElement) return element.position < 0 ? "" : `${Math.round(element.position * 100)}%`;
  if (role === "combobox" || role === "textbox") return textIn(element, LONGEST_VALUE, (inner) => is(inner, "[role=listbox]"));
  return attr(element, "aria-valuetext") ?? attr(element, "aria-valuenow") ?? "";
}

/** @param {HTMLSelectElement} select */
function optionsState({ options }) {
  const labels = [...options].slice(0, MOST_OPTIONS).map(({ label }) => shorten(conceal(squash(label)), 40));
  if (options.length > MOST_OPTIONS) labels.push(`${options.length - MOST_OPTIONS} more`);
  return labelled("options", labels.join(" | "), Infinity);
}

/**
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} field
 * @param {string[]} states
 */
function addFieldStates(field, states) {
  const isSensitive = !!sensitiveKind(field);
  if (isSensitive && field.value) states.push("filled");
  if (field instanceof HTMLSelectElement) {
    if (field.multiple) states.push("multiple");
    if (!field.multiple && field.size < 2) states.push(optionsState(field));
  } else if (TYPES_WORTH_SAYING.has(field.type)) states.push(`type=${field.type}`);
  if (field instanceof HTMLInputElement) {
    if (field.indeterminate) states.push("mixed");
    else if (field.checked) states.push("checked");
    if (field.type === "range") states.push(`min=${Number(field.min)} max=${Number(field.max || 100)}`);
  }
  if (field.required) states.push("required");
  if (is(field, "[readonly]")) states.push("readonly");
  if (is(field, ":user-invalid")) states.push(isSensitive ? "invalid" : labelled("invalid", field.validationMessage, 120));
}

/**
 * @param {Element} shown
 * @param {string} role
 * @param {string} name
 */
export function statesOf(shown, role, name) {
  const element = hiddenControlOf(shown) ?? shown;
  /** @type {string[]} */
  const states = [];
  const value = shownValue(element, role);
  if (value && (squash(value) !== name || isEditable(element))) states.push(labelled("value", value, LONGEST_VALUE));
  if (element instanceof HTMLInputElement || element instanceof HTMLSelectElement || element instanceof HTMLTextAreaElement) {
    addFieldStates(element, states);
  }
  for (const state of ["checked", "pressed", "selected", "required", "readonly", "invalid", "busy"]) {
    const setting = attr(element, `aria-${state}`);
    if (setting === "mixed") states.push("mixed");
    else if (setting === "true" && !states.some((said) => said.startsWith(state))) states.push(state);
  }
  if (element instanceof HTMLOptionElement && element.selected && !sensitiveKind(element.closest("select") ?? element))
    states.push("selected");
  const expanded = is(element, "details > summary") ? String(is(element, "[open] > *")) : attr(element, "aria-expanded");
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  if ((attr(element, "aria-current") ?? "false") !== "false") states.push("current");
  const sort = attr(element, "aria-sort");
  if (sort === "ascending" || sort === "descending") states.push(sort);
  if (element instanceof HTMLMediaElement) states.push(element.paused ? "paused" : "playing");
  const isInDisabledGroup = role !== "link" && nearest(element, "[aria-disabled=true]");
  if (is(element, ":disabled, [aria-disabled=true]") || isInDisabledGroup) states.push("disabled");
  return states;
}

/**
 * The directions in which a pane holds more than it shows, as a state.
 * @param {Element} pane
 */
export function scrollState(pane) {
  const more = [];
  if (scrolls(pane, true)) {
    const fromTop = pane.scrollTop < 0 ? pane.scrollHeight - pane.clientHeight + pane.scrollTop : pane.scrollTop;
    if (fromTop > 1) more.push("above");
    if (fromTop + pane.clientHeight < pane.scrollHeight - 1) more.push("below");
  }
  // Text that merely runs off to the side is read whole anyway.
  if (scrolls(pane, false) && !pane.querySelector(":scope > pre, :scope > code") && !is(pane, "pre, code")) more.push("aside");
  return more.length ? `more=${more.join()}` : "";
}
