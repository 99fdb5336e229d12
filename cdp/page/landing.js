// Checks a press as it lands. The page may change between the hit test and the press, and a press on
// the wrong element is swallowed before the page hears of it.
import { CONTROLS, refuseIfDisabled, sketch, surfacesOf } from "./aim.js";
import { boxOf, elementAt, is, isRendered, isWithin, nearest, tagOf } from "./dom.js";
import { elementOf, Refusal } from "./ids.js";
import { activityCount } from "./settle.js";

/**
 * @typedef {object} Press
 * @property {Element} element
 * @property {Element[]} surfaces
 * @property {string} look
 * @property {DOMRect} box
 * @property {boolean | undefined} checked
 * @property {"awaited" | "pressed" | "released" | "missed" | "slipped" | "replaced"} state
 * @property {string} instead
 * @property {number} expires
 */

// Should the Go side vanish in mid-click, the person's own clicks must not be swallowed.
const LONGEST_PRESS = 2000;

/** @type {Press | undefined} */
let press;
let drag = { dropped: false, activity: 0 };

/** @type {(element: Element) => string} */
const lookOf = (element) => `${tagOf(element)} ${element.textContent}`;

/**
 * @param {Press} current
 * @param {Element | null} hit
 * @returns {Press["state"]}
 */
function judgeRelease({ element, surfaces, look, box }, hit) {
  if (surfaces.some((surface) => isWithin(hit, surface))) return "released";
  if (!element.isConnected) {
    const control = nearest(hit, tagOf(element));
    return control && lookOf(control) === look ? "replaced" : "released";
  }
  // Many widgets act on the press and then hide or cover themselves. One that was pushed aside lost its click.
  const now = boxOf(element);
  return isRendered(element) && Math.hypot(now.x - box.x, now.y - box.y) > 1 ? "slipped" : "released";
}

/** @param {Event} event */
function onPointer(event) {
  if (!press || !event.isTrusted || performance.now() > press.expires) return;
  const { clientX, clientY } = /** @type {MouseEvent} */ (event);
  if (event.type === "pointerdown" && press.state === "awaited") {
    const hit = elementAt(clientX, clientY);
    press.state = press.surfaces.some((surface) => isWithin(hit, surface)) ? "pressed" : "missed";
    if (hit && press.state === "missed") press.instead = sketch(hit);
  } else if (event.type === "pointerup" && press.state === "pressed") {
    press.state = judgeRelease(press, elementAt(clientX, clientY));
  }
  if (press.state === "missed" || (press.state === "slipped" && event.type === "click")) {
    // Cancelling pointerdown would suppress mousedown, whose default (moving the focus) must be cancelled too.
    if (event.type !== "pointerdown") event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function onDrop() {
  drag.dropped = true;
}

function listenForPresses() {
  for (const type of "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ")) {
    addEventListener(type, onPointer, true);
  }
  addEventListener("drop", onDrop, true);
}

/** @type {(element: Element) => boolean | undefined} */
function checkedState(element) {
  const control = element instanceof HTMLLabelElement ? element.control : element;
  if (!(control instanceof HTMLInputElement) || control.indeterminate) return undefined;
  return control.type === "checkbox" || control.type === "radio" ? control.checked : undefined;
}

/**
 * Announces the element that the next press is meant for.
 * @param {number} id
 */
export function expectPress(id) {
  listenForPresses();
  const element = elementOf(id);
  refuseIfDisabled(element);
  const control = nearest(element, CONTROLS);
  press = {
    element,
    surfaces: [...surfacesOf(element), ...(control ? [control] : [])],
    look: lookOf(element),
    box: boxOf(element),
    checked: checkedState(element),
    state: "awaited",
    instead: "",
    expires: performance.now() + LONGEST_PRESS,
  };
}

/**
 * Throws unless the press reached its element.
 * @param {boolean} toggles It was one plain click, which must flip a checkbox.
 */
export function confirmPress(toggles) {
  if (!press) return;
  const { element, state, instead, checked } = press;
  press = undefined;
  if (state === "replaced" || (state === "missed" && !element.isConnected)) {
    throw new Refusal("stale", "the page replaced the element as it was being pressed, so it got no click. Look again.");
  }
  if (state === "missed") {
    throw new Refusal("covered", "another element came under the pointer, so the press was withheld.", instead);
  }
  if (state === "slipped")
    throw new Refusal("stale", "the element moved between press and release, so it got no click. Try again.");
  if (state === "awaited") throw new Refusal("covered", "the press never reached the element's document. Look again.");
  const staysOn = checked && is(element instanceof HTMLLabelElement ? (element.control ?? element) : element, "[type=radio]");
  if (toggles && checked !== undefined && element.isConnected && checkedState(element) === checked && !staysOn) {
    throw new Refusal("disabled", `the click landed, but the page kept the control ${checked ? "checked" : "unchecked"}.`);
  }
}

export function expectDrop() {
  drag = { dropped: false, activity: activityCount() };
}

/**
 * Throws if an HTML5 drag was neither dropped nor, as sortable lists do, acted on as it passed.
 * @param {boolean} wasNative
 */
export function confirmDrop(wasNative) {
  if (wasNative && !drag.dropped && drag.activity === activityCount()) {
    throw new Refusal("disabled", "the element was dragged there, but the destination doesn't accept the drop.");
  }
}

listenForPresses();
