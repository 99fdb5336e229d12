// Finds the field that an element means, and readies it for typing.
import { refuseIfDisabled } from "./aim.js";
import { attr, childrenOf, focusedElement, is, isFrame, isRendered, isWithin, lineage } from "./dom.js";
import { elementOf, idOf, Refusal } from "./ids.js";
import { drawnLines, standInFor } from "./surfaces.js";
import { refreshSurvey } from "./survey.js";

const NOT_TYPED = new Set(["button", "checkbox", "file", "hidden", "image", "radio", "reset", "submit"]);
const PICKED = new Set(["date", "time", "datetime-local", "month", "week", "range", "color"]);

/** @param {Element} element */
export function isEditable(element) {
  if (element instanceof HTMLInputElement) return !NOT_TYPED.has(element.type);
  if (element instanceof HTMLTextAreaElement) return true;
  if (!(element instanceof HTMLElement)) return false;
  return !!element.editContext || (element.isContentEditable && !element.parentElement?.isContentEditable);
}

/** @param {Element} element */
export function fieldValue(element) {
  const drawnIn = element instanceof HTMLInputElement ? undefined : standInFor(element);
  if (drawnIn) return drawnLines(drawnIn).join("\n");
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return /** @type {HTMLElement} */ (element).innerText.replaceAll("\u00a0", " ").replace(/\n+$/, "");
}

/**
 * The field that typing "into" an element means: itself, its label's, the editor around it, or the one inside it.
 * @param {number} id
 * @returns {{id: number, kind: string}}
 */
export function fieldFor(id) {
  refreshSurvey();
  const element = elementOf(id);
  const label = lineage(element).find((at) => at instanceof HTMLLabelElement);
  let field = lineage(element).find(isEditable) ?? label?.control;
  if (!field || !isEditable(field)) {
    /** @type {(at: Node) => Element[]} */
    const fieldsIn = (at) => (at instanceof Element ? (isEditable(at) ? [at] : childrenOf(at).flatMap(fieldsIn)) : []);
    const inside = (is(element, "html, body") ? [] : fieldsIn(element)).filter(
      (at) => isRendered(at) && attr(at, "aria-hidden") !== "true",
    );
    if (inside.length > 1) throw new Refusal("ambiguous", `the element holds ${inside.length} fields. Target one of them.`);
    field = inside[0];
  }
  if (!field) {
    refuseIfDisabled(element);
    const isReadOnly = attr(element, "contenteditable") === "false" || attr(element, "aria-readonly") === "true";
    if (isReadOnly) throw new Refusal("disabled", "the field is read-only.");
    throw new Refusal(
      "bad_input",
      "the element takes no text. Use browser_select for a dropdown and browser_click for the rest.",
    );
  }
  refuseIfDisabled(field);
  if (is(field, "input[readonly], textarea[readonly], [aria-readonly=true]")) {
    throw new Refusal("disabled", "the field is read-only. If it opens a picker, click it.");
  }
  return { id: idOf(field), kind: kindOf(field) };
}

/** @param {Element} field */
export function kindOf(field) {
  if (field instanceof HTMLInputElement) return PICKED.has(field.type) ? field.type : "line";
  if (standInFor(field)) return "code";
  return field instanceof HTMLTextAreaElement ? "area" : "rich";
}

/**
 * Gives the focus to an element, or to the control that it is part of.
 * @param {number} id
 */
export function focus(id) {
  const element = elementOf(id);
  refuseIfDisabled(element);
  const isPage = (/** @type {Element} */ at) => is(at, "html, body") && !isEditable(at);
  if (isPage(element)) return /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  const takesFocus = lineage(element).some((at) => {
    if (isPage(at) || isFrame(at)) return false;
    /** @type {HTMLElement} */ (at).focus({ preventScroll: true });
    return focusedElement() === at || (at === element && isWithin(focusedElement(), at));
  });
  elementOf(id);
  if (!takesFocus)
    throw new Refusal("disabled", "the element doesn't take the focus, or the page moved the focus away. Click it instead.");
}

/**
 * The nodes that hear the keys typed into a field.
 * @param {number} id
 */
export function keyPath(id) {
  const line = lineage(elementOf(id));
  return [...line, ...new Set(line.map((element) => element.getRootNode()))];
}
