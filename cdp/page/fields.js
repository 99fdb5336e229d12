// Readies a field for typing, and reads back what it took.
import { refuseIfDisabled } from "./aim.js";
import { conceal, refreshConcealed, sensitiveKind } from "./conceal.js";
import { attr, boxOf, childrenOf, focusedElement, is, isRendered, isWithin, lineage, shorten } from "./dom.js";
import { elementOf, idOf, liveElement, Refusal } from "./ids.js";
import { settle } from "./settle.js";
import { queryAll, refreshSurvey } from "./survey.js";

const NOT_TYPED = new Set(["button", "checkbox", "file", "hidden", "image", "radio", "reset", "submit"]);
const PICKED = new Set(["date", "time", "datetime-local", "month", "week", "range", "color"]);

/** @type {{before: string, entered: Set<Element>, container: Element} | undefined} */
let typing;

/** @param {Element} element */
export function isEditable(element) {
  if (element instanceof HTMLInputElement) return !NOT_TYPED.has(element.type);
  if (element instanceof HTMLTextAreaElement) return true;
  if (!(element instanceof HTMLElement)) return false;
  return !!element.editContext || (element.isContentEditable && !element.parentElement?.isContentEditable);
}

/** @param {Element} element */
export function fieldValue(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  const editor = /** @type {HTMLElement} */ (element);
  return (editor.editContext?.text ?? editor.innerText).replaceAll("\u00a0", " ").replace(/\n+$/, "");
}

/**
 * Code editors take their keys in a tiny or invisible field, and draw the text beside it.
 * @param {Element} field
 */
function standInFor(field) {
  if (field instanceof HTMLInputElement) return undefined;
  const isClippedAway = !!field.parentElement && !boxOf(field.parentElement).height && boxOf(field.parentElement).width < 12;
  const { width, height } = boxOf(field);
  const isUnseen = width < 12 || height < 6 || isClippedAway || getComputedStyle(field).opacity === "0";
  const isBehind = field instanceof HTMLTextAreaElement && Number(getComputedStyle(field).zIndex) < 0;
  const isEmptyShell = !!(/** @type {HTMLElement} */ (field).editContext) && !field.textContent;
  if (!isUnseen && !isBehind && !isEmptyShell) return undefined;
  return lineage(field).find((at) => at !== field && boxOf(at).width > 40 && boxOf(at).height > 16);
}

/**
 * The field that typing "into" an element means: itself, its label's, the editor around it, or the one inside it.
 * @param {number} id
 * @returns {{id: number, surface: number, kind: string}}
 */
export function fieldFor(id) {
  refreshSurvey();
  const element = elementOf(id);
  const label = lineage(element).find((at) => at instanceof HTMLLabelElement);
  let field = lineage(element).find(isEditable) ?? label?.control;
  if (!field || !isEditable(field)) {
    /** @type {(at: Node) => Element[]} */
    const fieldsIn = (at) => (at instanceof Element ? (isEditable(at) ? [at] : childrenOf(at).flatMap(fieldsIn)) : []);
    const inside = fieldsIn(element).filter((at) => isRendered(at) && attr(at, "aria-hidden") !== "true");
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
  const standIn = standInFor(field);
  const plain = field instanceof HTMLInputElement ? (PICKED.has(field.type) ? field.type : "line") : "area";
  const kind = standIn || !is(field, "input, textarea") ? "editor" : plain;
  return { id: idOf(field), surface: idOf(standIn ?? field), kind };
}

/**
 * Gives an element the focus.
 * @param {number} id
 */
export function focus(id) {
  const element = elementOf(id);
  refuseIfDisabled(element);
  const focusable = lineage(element).find((at) => {
    if (!isWithin(focusedElement(), at) || is(at, "html, body")) /** @type {HTMLElement} */ (at).focus({ preventScroll: true });
    return isWithin(focusedElement(), at) && !is(at, "html, body");
  });
  elementOf(id);
  const isReached = focusable === element || (focusable && focusable === focusedElement());
  if (!isReached && !is(element, "html, body")) {
    throw new Refusal("disabled", "the element doesn't take the focus, or the page moved the focus away. Click it instead.");
  }
}

/** @param {Event} event */
function noteEntry(event) {
  const field = focusedElement();
  if (event.isTrusted && field) typing?.entered.add(field);
}

/**
 * Focuses a field and selects what the new text replaces, where that needs no keys.
 * @param {number} id
 * @param {number} surfaceId
 * @param {boolean} append
 * @returns {Promise<{isEmpty: boolean, maxLength: number}>}
 */
export async function beginTyping(id, surfaceId, append) {
  const field = elementOf(id);
  focus(id);
  // Masks place the caret on a short timer after the focus.
  await settle(100, true);
  if (focusedElement() !== field) throw new Refusal("disabled", "the page moved the focus away from the field.");
  typing = { before: append ? fieldValue(field) : "", entered: new Set(), container: elementOf(surfaceId) };
  addEventListener("input", noteEntry, true);
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (isPlain && !append && id === surfaceId) field.select();
  return { isEmpty: id === surfaceId && !fieldValue(field), maxLength: isPlain ? field.maxLength : -1 };
}

/**
 * The nodes that hear the keys typed into a field.
 * @param {number} id
 */
export function keyPath(id) {
  const line = lineage(elementOf(id));
  return [...line, ...new Set(line.map((element) => element.getRootNode()))];
}

/** @type {(text: string) => string[]} */
const lettersOf = (text) => [
  ...text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{So}]/gu, ""),
];

/** @type {(text: string) => string[]} */
const marksOf = (text) => [
  ...text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\u200b\ufeff]/g, ""),
];

/**
 * Whether a value holds the text. Case and spacing may differ, and a few characters may have been added.
 * Masks also change the punctuation of digits, and rich editors that of prose.
 * @param {string} value
 * @param {string} text
 * @param {boolean} isRich
 */
function holds(value, text, isRich) {
  // A number's sign and decimal mark are not punctuation.
  const [, sign, fraction] = /^(-?)\d*(?:[.,](\d{1,2}))?$/.exec(text.trim()) ?? [];
  if ((sign && !/[-−(]/.test(value)) || (fraction && !RegExp(`[.,]${fraction}`).test(value))) return false;
  const isMostlyDigits = text.replace(/\D/g, "").length * 2 > lettersOf(text).length;
  const split = (isRich || isMostlyDigits) && lettersOf(text).length ? lettersOf : marksOf;
  const [have, want] = [split(value), split(text)];
  // An empty mask still shows its slots.
  if (!want.length) return !lettersOf(value).length || /^[\W_0]*$|^[dmy\W]*$/i.test(value);
  let found = 0;
  for (const letter of have) if (letter === want[found]) found++;
  return found === want.length && have.length <= want.length * 1.25 + 4;
}

/**
 * Throws unless the field holds what was typed.
 * @param {number} id
 * @param {string} text
 */
export function confirmTyping(id, text) {
  if (!typing) return;
  const { before, entered, container } = typing;
  const field = liveElement(id);
  if (!field) {
    // A field that the page renders anew at each key shows its value in its successor.
    const successor = focusedElement();
    const value = successor && isEditable(successor) ? fieldValue(successor) : undefined;
    if (value === undefined ? entered.size : holds(value, before + text, false)) return;
    throw new Refusal("stale", "the page replaced the field during typing, and the text was lost. Look again.");
  }
  if (container !== field) {
    // An editor draws only the lines in view, which after typing include the last.
    const lastLine = lettersOf(text.trimEnd().split("\n").at(-1) ?? "").join("");
    if (
      lettersOf(container.textContent ?? "")
        .join("")
        .includes(lastLine.slice(-40))
    )
      return;
    throw new Refusal("disabled", "the editor didn't take the text. It may be read-only.");
  }
  // Rows of one-digit boxes pass the focus along.
  const value = [...new Set([field, ...entered])].filter(isEditable).map(fieldValue).join("");
  const isRich = !is(field, "input, textarea");
  // A code editor may keep only the lines in view.
  const ending = (/** @type {string} */ whole) => lettersOf(whole).join("").slice(-40);
  if (holds(value, before + text, isRich) || (isRich && text.length > 500 && ending(value) === ending(text))) return;
  if (!text && isRich && queryAll("[aria-hidden=true], [contenteditable=false]").some((at) => isWithin(at, field))) return;
  refreshConcealed();
  const shown = sensitiveKind(field) ? "" : `value=${JSON.stringify(shorten(conceal(value), 200))}`;
  const limit = /** @type {HTMLInputElement} */ (field).maxLength;
  const cause =
    limit >= 0 && (before + text).length > limit ? `it takes at most ${limit} characters` : "the page rejected or changed it";
  throw new Refusal("bad_input", `the field doesn't hold the text that was typed: ${cause}.`, shown);
}
