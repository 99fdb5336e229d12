// Starts the typing into a field, and decides afterwards whether the field took the text.
import { aim } from "./aim.js";
import { conceal, refreshConcealed, sensitiveKind, typedOpenly } from "./conceal.js";
import { focusedElement, is, lineage, shorten } from "./dom.js";
import { fieldValue, focus, isEditable, kindOf } from "./fields.js";
import { noteFilled } from "./filled.js";
import { elementOf, liveElement, Refusal } from "./ids.js";
import { nextFrame, settle } from "./settle.js";
import { standInFor } from "./surfaces.js";

/** @type {{before: string, around: string, entered: Set<Element>} | undefined} */
let typing;

/** @param {Event} event */
function noteEntry(event) {
  const field = focusedElement();
  if (event.isTrusted && field) typing?.entered.add(field);
}

/** @type {(field: Element) => string} */
const textAround = (field) => lineage(field).slice(0, 3).at(-1)?.textContent?.slice(0, 2000) ?? "";

/**
 * Focuses a field and selects what the new text replaces, where that needs no keys.
 * @param {number} id
 * @param {boolean} append
 * @returns {Promise<{isEmpty: boolean, maxLength: number}>}
 */
export async function beginTyping(id, append) {
  const field = elementOf(id);
  focus(id);
  // Masks place the caret on a short timer after the focus.
  await settle(100, "if busy");
  if (focusedElement() !== field) throw new Refusal("disabled", "the page moved the focus away from the field.");
  typing = { before: append ? fieldValue(field) : "", around: textAround(field), entered: new Set() };
  addEventListener("input", noteEntry, true);
  const kind = kindOf(field);
  const plain = /** @type {HTMLInputElement} */ (field);
  if (!append && (kind === "line" || kind === "area")) plain.select();
  return { isEmpty: kind !== "code" && !fieldValue(field), maxLength: plain.maxLength ?? -1 };
}

/**
 * aim and beginTyping at once, for a field that is in view as it is.
 * @param {number} id
 * @param {boolean} append
 */
export async function aimToType(id, append) {
  const { points } = await aim(id, "", true);
  return points.length ? beginTyping(id, append) : undefined;
}

/** @type {(text: string, dropped: RegExp) => string} */
const folded = (text, dropped) => text.normalize("NFKC").toLowerCase().replace(dropped, "");
/** @type {(text: string) => string} */
const lettersOf = (text) => folded(text, /[^\p{L}\p{N}\p{So}]/gu);
/** @type {(text: string) => string} */
const marksOf = (text) => folded(text, /[\s\u200b\ufeff]/g);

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
  const fold = (isRich || isMostlyDigits) && lettersOf(text) ? lettersOf : marksOf;
  const [have, want] = [fold(value), fold(text)];
  // An empty mask still shows its slots.
  if (!want) return !lettersOf(value) || /^[\W_0]*$|^[dmy\W]*$/i.test(value);
  let found = 0;
  for (let at = 0; at < have.length; at++) if (have[at] === want[found]) found++;
  return found === want.length && have.length <= want.length * 1.25 + 4;
}

/**
 * Whether an editor shows one of the last typed lines with other indentation than it was typed with.
 * @param {string} value
 * @param {string} text
 */
function isReindented(value, text) {
  const shown = value.split("\n").map((line) => line.trimEnd());
  const typed = text.includes("\t") ? [] : text.split("\n").slice(1).slice(-20);
  return typed.some(
    (line) => line.trim() && !shown.includes(line.trimEnd()) && shown.some((other) => other.trim() === line.trim()),
  );
}

/**
 * @param {Element} field
 * @param {string} value
 * @param {string} text
 */
function tookText(field, value, text) {
  const { before = "", around = "" } = typing ?? {};
  if (field instanceof HTMLInputElement || (field instanceof HTMLTextAreaElement && !standInFor(field))) {
    if (holds(value, before + text, false)) return true;
    const isCompleted =
      is(field, "[role=combobox], [aria-autocomplete]") && !!text && marksOf(value).startsWith(marksOf(before + text));
    // A tag field moves each finished word out of itself.
    const words = text.split(/[,; ]+/).filter(Boolean);
    const now = textAround(field);
    return isCompleted || (/[,; ]/.test(text) && now !== around && words.every((word) => `${now} ${value}`.includes(word)));
  }
  // A placeholder is drawn inside an empty editor.
  if (!text && field.querySelector("[aria-hidden=true], [contenteditable=false]")) return true;
  // An editor may draw only the lines in view, which after typing are the last.
  const [drawn, typed] = [marksOf(value), marksOf(text)];
  const isTail = !!drawn && typed.endsWith(drawn);
  if (standInFor(field)) return isTail || (before ? drawn.endsWith(typed) : drawn === typed);
  return holds(value, before + text, true) || (text.length > 500 && lettersOf(value).endsWith(lettersOf(text).slice(-40)));
}

/**
 * Whether a code editor has indented, closed or completed what was typed into it.
 * @param {number} id
 * @param {string} text
 */
export function isRewritten(id, text) {
  const field = elementOf(id);
  return !tookText(field, fieldValue(field), text) || isReindented(fieldValue(field), text);
}

/**
 * Editors take pasted text as it is. A real paste would go through the person's clipboard.
 * @param {number} id
 * @param {string} text
 */
export function paste(id, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  elementOf(id).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/**
 * Throws unless the field holds what was typed.
 * @param {number} id
 * @param {string} text
 * @param {boolean} needsFocus Enter is to follow, and must go to the field.
 */
export function confirmTyping(id, text, needsFocus) {
  if (!typing) return;
  const focused = focusedElement();
  // A field that the page renders anew at each key shows its value in its successor.
  const field = liveElement(id) ?? (focused && isEditable(focused) ? focused : undefined);
  if (!field && (needsFocus || !typing.entered.size)) {
    throw new Refusal("stale", "the page replaced the field during typing. Look again.");
  }
  if (!field) return;
  if (!sensitiveKind(field) && !typedOpenly.includes(text)) typedOpenly.push(text);
  // A row of one-digit boxes passes the focus along. Text that runs over into any other field is lost.
  const boxes = [...typing.entered].filter((box) => box !== field && is(box, "input[maxlength='1']"));
  const value = [field, ...boxes].map(fieldValue).join("");
  if (!tookText(field, value, text)) {
    const limit = /** @type {HTMLInputElement} */ (field).maxLength;
    const isTooLong = limit >= 0 && (typing.before + text).length > limit;
    refuseValue(field, value, isTooLong ? `it takes at most ${limit} characters` : "the page rejected or changed it");
  }
  if (!is(field, "input") && isReindented(value, text)) refuseValue(field, value, "the editor changed its indentation");
  if (needsFocus && focused !== field && !boxes.some((box) => box === focused)) {
    throw new Refusal("stale", "the text was typed, but the page then moved the focus away, so Enter wasn't pressed.");
  }
  noteFilled(field, (now, then) => holds(now, then, false) || holds(now, text, false));
}

/**
 * @param {Element} field
 * @param {string} value
 * @param {string} cause
 */
function refuseValue(field, value, cause) {
  refreshConcealed();
  const shown = sensitiveKind(field) ? "" : `value=${JSON.stringify(shorten(conceal(value), 200))}`;
  throw new Refusal("bad_input", `the field doesn't hold the text that was typed: ${cause}.`, shown);
}

/** Tab passes the focus to a frame in another process by way of the browser. Until it arrives, no element has it. */
export async function focusArrival() {
  const end = performance.now() + 1000;
  const isInTransit = () => document.activeElement === document.body && document.hasFocus();
  while ((frames.length || window !== top) && isInTransit() && performance.now() < end) await nextFrame();
}
