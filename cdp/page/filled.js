// Tells whether the fields of a form still hold what they were given, as one field's handler may change another.
import { fieldValue } from "./fields.js";
import { liveElement } from "./ids.js";

/** @type {WeakMap<Element, () => boolean>} */
const tests = new WeakMap();

/** @param {Element} control */
function stateOf(control) {
  if (control instanceof HTMLSelectElement) return JSON.stringify([...control.selectedOptions].map(({ value }) => value));
  return control instanceof HTMLInputElement && /checkbox|radio/.test(control.type) ? `${control.checked}` : fieldValue(control);
}

/**
 * Takes a control's present state for the right one.
 * @param {Element} target What was aimed at, which may be the control's label.
 * @param {(now: string, then: string) => boolean} [isAlike] Allows for formatting when the focus leaves.
 */
export function noteFilled(target, isAlike) {
  const control = (target instanceof HTMLLabelElement && target.control) || target;
  const then = stateOf(control);
  tests.set(target, () => stateOf(control) === then || !!isAlike?.(stateOf(control), then));
}

/** @param {number[]} ids */
export function changedSinceFilled(ids) {
  return ids.filter((id) => {
    const element = liveElement(id);
    return element && tests.get(element)?.() === false;
  });
}
