// Checks a press as it lands. The page may change between the hit test and the press, and a press on
// the wrong element is swallowed before the page hears of it.
import { aim, CONTROLS, refuseIfDisabled, sketch } from "./aim.js";
import { attr, boxOf, elementAt, is, isWithin, nearest, tagOf } from "./dom.js";
import { noteFilled } from "./filled.js";
import { elementOf, Refusal } from "./ids.js";
import { activityCount } from "./settle.js";
import { surfacesOf } from "./surfaces.js";

/**
 * @typedef {object} Press
 * @property {Element} element
 * @property {Element[]} surfaces
 * @property {string} look
 * @property {string} stance
 * @property {DOMRect} box
 * @property {boolean | undefined} checked
 * @property {"awaited" | "pressed" | "released" | "missed" | "slipped" | "replaced"} state
 * @property {string} instead
 * @property {number} left How many presses are still to come.
 * @property {PointerEvent} [down]
 */

/** @type {Press | undefined} */
let press;
let drag = { dropped: false, activity: 0 };

/** @type {(element: Element) => string} */
const lookOf = (element) => `${tagOf(element)} ${element.textContent}`;
/** @type {(element: Element) => string} */
const stanceOf = (element) =>
  ["expanded", "selected", "checked", "pressed"].map((state) => attr(element, `aria-${state}`)).join();

/**
 * Whether the pointer rests on a new element that looks just like the one that was pressed.
 * @param {Press} current
 */
function restsOnTwin({ element, look, down }) {
  const twin = down && !element.isConnected && nearest(elementAt(down.clientX, down.clientY), tagOf(element));
  return !!twin && lookOf(twin) === look;
}

/**
 * Many widgets act on the press, and then hide, cover or redraw themselves. One that didn't has lost its click.
 * @param {Press} current
 * @param {Element | null} hit
 * @returns {Press["state"]}
 */
function judgeRelease(current, hit) {
  const { element, surfaces, stance, box, down } = current;
  if (surfaces.some((surface) => isWithin(hit, surface)) || down?.defaultPrevented || stanceOf(element) !== stance)
    return "released";
  if (restsOnTwin(current)) return "replaced";
  const now = boxOf(element);
  const isStillThere = isWithin(elementAt(now.x + now.width / 2, now.y + now.height / 2), element);
  return isStillThere && Math.hypot(now.x - box.x, now.y - box.y) > 1 ? "slipped" : "released";
}

/** @param {Event} event */
function onPointer(event) {
  if (!press || !event.isTrusted) return;
  const pointer = /** @type {PointerEvent} */ (event);
  if (event.type === "pointerdown") {
    // Any further press is a person's, which must get through even if the Go side has vanished.
    if (--press.left < 0) return;
    const hit = elementAt(pointer.clientX, pointer.clientY);
    press.down = pointer;
    const isOnIt = press.surfaces.some((surface) => isWithin(hit, surface)) || (press.state === "released" && restsOnTwin(press));
    if (press.state !== "missed") press.state = isOnIt ? "pressed" : "missed";
    if (hit && !isOnIt) press.instead ||= sketch(hit);
  } else if (press.left < 0) return;
  else if (event.type === "pointerup" && press.state === "pressed") {
    press.state = judgeRelease(press, elementAt(pointer.clientX, pointer.clientY));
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

/** @type {(element: Element) => Element} */
const controlOf = (element) => (element instanceof HTMLLabelElement && element.control) || element;

/** @type {(element: Element) => boolean | undefined} */
function checkedState(element) {
  const control = controlOf(element);
  if (!(control instanceof HTMLInputElement) || control.indeterminate) return undefined;
  return control.type === "checkbox" || control.type === "radio" ? control.checked : undefined;
}

/**
 * Announces the element that the next presses are meant for. For a frame, that is none of this document's.
 * @param {number} id
 * @param {number} count
 */
export function expectPress(id, count) {
  listenForPresses();
  const element = elementOf(id);
  refuseIfDisabled(element);
  const control = nearest(element, CONTROLS);
  press = {
    element,
    surfaces: [...surfacesOf(element), ...(control ? [control] : [])],
    look: lookOf(element),
    stance: stanceOf(element),
    box: boxOf(element),
    checked: checkedState(element),
    state: "awaited",
    instead: "",
    left: count,
  };
}

/**
 * aim and expectPress at once, for an element that is in view as it is.
 * @param {number} id
 * @param {number} count
 */
export async function aimToPress(id, count) {
  const sighting = await aim(id, "", true);
  if (sighting.points.length) expectPress(id, count);
  return sighting;
}

/**
 * Throws if the press was withheld, or if it had to come to this document and didn't.
 * @param {boolean} isTargets This is the element's document, and not one around it.
 * @returns {boolean} Whether confirmEffect has anything to check.
 */
export function confirmLanding(isTargets) {
  if (!press) return false;
  const { element, state, instead, left, checked } = press;
  press.left = -1;
  if (state === "missed" && !element.isConnected) throw replacedUnderPress();
  if (state === "missed")
    throw new Refusal("covered", "another element came under the pointer, so that press was withheld.", instead);
  if (state === "slipped")
    throw new Refusal("stale", "the element moved between press and release, so it got no click. Try again.");
  if (isTargets && left > 0) throw new Refusal("covered", "the press didn't reach the element's document. Look again.");
  return state === "replaced" || checked !== undefined;
}

const replacedUnderPress = () =>
  new Refusal("stale", "the page replaced the element as it was being pressed, so it got no click. Look again.");

/**
 * Throws if, with the page at rest, the click has evidently done nothing.
 * @param {boolean} toggles It was one plain click, which must flip a checkbox.
 */
export function confirmEffect(toggles) {
  if (!press) return;
  const { element, state, checked } = press;
  const isLost = state === "replaced" && restsOnTwin(press);
  press = undefined;
  if (isLost) throw replacedUnderPress();
  const staysOn = checked && is(controlOf(element), "[type=radio]");
  if (toggles && checked !== undefined && element.isConnected && checkedState(element) === checked && !staysOn) {
    throw new Refusal("disabled", `the click landed, but the page kept the control ${checked ? "checked" : "unchecked"}.`);
  }
  if (checked !== undefined) noteFilled(element);
}

export function expectDrop() {
  press = undefined;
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
