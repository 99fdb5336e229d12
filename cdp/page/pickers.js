// Sets selects and date, time, range and colour inputs, whose popups are outside the page.
// The value is put in place silently. Then one real key steps away from it, unheard, and another steps
// back, so that the page gets Chrome's own trusted input and change events for the right value only.
import { refuseIfDisabled } from "./aim.js";
import { conceal } from "./conceal.js";
import { shorten, squash } from "./dom.js";
import { noteFilled } from "./filled.js";
import { elementOf, idOf, liveElement, Refusal } from "./ids.js";

const FORMATS = new Map([
  ["date", "2026-03-31"],
  ["time", "14:30"],
  ["datetime-local", "2026-03-31T14:30"],
  ["month", "2026-03"],
  ["week", "2026-W14"],
  ["color", "#ff8800"],
]);
const NUDGE_EVENTS = ["keydown", "keyup", "beforeinput", "input", "change"];

/** @type {{control: HTMLInputElement | HTMLSelectElement, apply: () => void, isSet: () => boolean, keyUps: number, heard: boolean} | undefined} */
let nudge;

/** @param {Event} event */
function onNudgeEvent(event) {
  if (!nudge) return;
  const isWanted = nudge.keyUps > 0 && nudge.isSet() && !event.type.startsWith("key");
  if (event.type === "keyup") nudge.keyUps++;
  if (isWanted) nudge.heard = true;
  else event.stopImmediatePropagation();
}

function listenForNudges() {
  for (const type of NUDGE_EVENTS) addEventListener(type, onNudgeEvent, true);
}

/**
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {() => void} apply
 * @param {() => boolean} isSet
 */
function beginNudge(control, apply, isSet) {
  listenForNudges();
  control.focus({ preventScroll: true });
  apply();
  const mine = { control, apply, isSet, keyUps: 0, heard: false };
  nudge = mine;
  // Should the Go side vanish, the person's own keys must get through again.
  setTimeout(() => nudge === mine && endNudge(), 2000);
}

/** Ends the nudge. Where keys couldn't do it, as in a colour input, script events tell the page. */
export function endNudge() {
  if (!nudge) return;
  const { control, apply, heard } = nudge;
  nudge = undefined;
  if (heard) return;
  apply();
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/**
 * Puts a value into an input, and returns the keys that confirm it.
 * @param {number} id
 * @param {string} text
 * @returns {{keys: string[], value: string}}
 */
export function pickValue(id, text) {
  const input = /** @type {HTMLInputElement} */ (elementOf(id));
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  const wanted = text.trim();
  trial.value = wanted;
  const { value, type } = trial;
  const isExact =
    type === "range" ? !!wanted && Number(value) === Number(wanted) : type !== "color" || value === wanted.toLowerCase();
  if (!isExact || (wanted && !value)) {
    const [min, max, step] = [input.min || 0, input.max || 100, input.step || 1].map(Number);
    const form = FORMATS.has(type)
      ? `a value such as ${FORMATS.get(type)}`
      : `a number from ${min} to ${max} in steps of ${step}`;
    throw new Refusal("bad_input", `a ${type} input takes ${form}.`);
  }
  if (trial.validity.rangeUnderflow || trial.validity.rangeOverflow) {
    throw new Refusal("bad_input", "the value is outside the field's range.", `min=${input.min} max=${input.max}`);
  }
  const apply = () => {
    input.value = value;
  };
  beginNudge(input, apply, () => input.value === value);
  if (type === "color" || !value) return { keys: [], value };
  const isLowest = type === "range" && Number(value) === Number(input.min || 0);
  return { keys: isLowest ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"], value };
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} wanted
 */
function optionFor(select, wanted) {
  const options = [...select.options];
  const loose = squash(wanted).toLowerCase();
  /** @type {((option: HTMLOptionElement) => boolean)[]} */
  const tests = [
    ({ label }) => label === wanted,
    ({ value }) => value === wanted,
    ({ label }) => squash(label).toLowerCase() === loose,
  ];
  const found = tests.map((test) => options.filter(test)).find((matches) => matches.length) ?? [];
  const list = (/** @type {HTMLOptionElement[]} */ some) =>
    some
      .slice(0, 30)
      .map(({ label, value }) =>
        conceal(`option ${JSON.stringify(shorten(label, 60))} value=${JSON.stringify(shorten(value, 40))}`),
      );
  if (new Set(found.map(({ value }) => value)).size > 1) {
    throw new Refusal("ambiguous", "several options have that label. Give the value of one.", list(found).join("\n"));
  }
  if (!found.length) {
    const similar = options.filter(({ label }) => label.toLowerCase().includes(loose));
    throw new Refusal("not_found", "the list has no such option. It has:", list(similar.length ? similar : options).join("\n"));
  }
  if (found[0].matches(":disabled")) throw new Refusal("disabled", "the option is disabled.", list(found).join("\n"));
  return found[0];
}

/**
 * Looks up options of a select by label or value.
 * @param {number} id
 * @param {string[]} values
 * @returns {{options: number[], isList: boolean}}
 */
export function findOptions(id, values) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  refuseIfDisabled(select);
  if (values.length > 1 && !select.multiple) throw new Refusal("bad_input", "this list takes one value only.");
  const options = new Set(values.map((value) => idOf(optionFor(select, value))));
  return { options: [...options], isList: select.multiple || select.size > 1 };
}

/**
 * What the page calls the options that some values mean.
 * @param {number} id
 * @param {string[]} values
 */
export function optionLabels(id, values) {
  return values.map((value) => optionFor(/** @type {HTMLSelectElement} */ (elementOf(id)), value).label);
}

/**
 * Selects an option of a dropdown, and returns the keys that confirm it.
 * @param {number} id
 * @param {number} optionId
 * @returns {string[]}
 */
export function pickOption(id, optionId) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  const option = /** @type {HTMLOptionElement} */ (elementOf(optionId));
  if (option.selected) return [];
  const apply = () => {
    option.selected = true;
  };
  beginNudge(select, apply, () => option.selected);
  // There an arrow key opens the popup instead.
  if (navigator.platform.startsWith("Mac") || getComputedStyle(select).appearance === "base-select") return [];
  const isFirst = [...select.options].find((each) => !each.matches(":disabled, [hidden]")) === option;
  return isFirst ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"];
}

/**
 * Throws if the page put another value or selection in place of ours.
 * @param {number} id
 * @param {string | number[]} wanted A value, or options.
 */
export function confirmPick(id, wanted) {
  const control = liveElement(id);
  if (control instanceof HTMLInputElement && control.value !== wanted) {
    throw new Refusal("bad_input", "the page rejected or changed the value.", `value=${JSON.stringify(conceal(control.value))}`);
  }
  if (control instanceof HTMLSelectElement && Array.isArray(wanted) && wanted.every(liveElement)) {
    const selected = [...control.selectedOptions];
    if (selected.length !== wanted.length || !selected.every((option) => wanted.includes(idOf(option)))) {
      const labels = conceal(selected.map(({ label }) => label).join(", "));
      throw new Refusal("bad_input", "the page changed the selection again.", `value=${JSON.stringify(labels)}`);
    }
  }
  if (control) noteFilled(control);
}

listenForNudges();
