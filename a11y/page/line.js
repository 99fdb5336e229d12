// Describes one element as a tree line.
import { attr, is, shorten } from "../../cdp/page/dom.js";
import { idOf } from "../../cdp/page/ids.js";
import { markupHint, nearbyText } from "./context.js";
import { listening } from "./probe.js";
import { nameOf, OPERABLE_ROLES, roleOf } from "./roles.js";
import { textIn } from "./shown.js";
import { labelled, statesOf } from "./states.js";

/**
 * One line of the tree. Text has no role.
 * @typedef {object} Line
 * @property {number} [depth]
 * @property {string} [role]
 * @property {string} name
 * @property {number} [id] Set if the line gets a ref.
 * @property {string} [states]
 * @property {string} [near]
 * @property {number[]} [window] For a frame, the part of it that is in view, as fractions.
 * @property {Line[]} [children]
 */

const LONGEST_NAME = 200;
export const LONGEST_MADE_UP_NAME = 80;

/**
 * Why an element with no operable role can be operated all the same: "click", "hover", "drag", "drop" or "".
 * @param {Element} element
 * @param {string} cursor Its own cursor, or "" if it only inherits one.
 */
export function affordanceOf(element, cursor) {
  if (attr(element, "draggable") === "true" || cursor === "grab" || cursor === "move") return "drag";
  if (cursor === "pointer") return "click";
  return listening.get(element) ?? (attr(element, "tabindex") === "0" ? "focus" : "");
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {boolean} hasRef
 * @returns {Line}
 */
export function lineFor(element, role, hasRef) {
  const name = nameOf(element);
  const states = statesOf(element, role, name);
  /** @type {Line} */
  const line = { role, name: name.length > LONGEST_NAME ? shorten(name, LONGEST_MADE_UP_NAME) : name };
  if (hasRef) line.id = idOf(element);
  if (states.length) line.states = states.join(" ");
  return line;
}

/**
 * @param {Line} line
 * @param {string} state
 */
export function addState(line, state) {
  if (state) line.states = line.states ? `${line.states} ${state}` : state;
}

/**
 * Adds what tells a nameless control from the others.
 * @param {Line} line
 * @param {Element} element
 */
export function addContext(line, element) {
  line.near = nearbyText(element);
  if (element instanceof HTMLAnchorElement && element.href) addState(line, labelled("url", element.href, 200));
  else if (!line.near || !is(element, "input, select, textarea")) {
    const hint = markupHint(element);
    if (hint) addState(line, labelled("hint", hint, Infinity));
  }
}

/**
 * A line that must make sense away from the tree, as a match or a suggestion does.
 * @param {Element} element
 */
export function standaloneLine(element) {
  const role = roleOf(element);
  const isClickable = affordanceOf(element, getComputedStyle(element).cursor);
  const line = lineFor(element, role || (isClickable ? "clickable" : "text"), true);
  if (!line.name && !OPERABLE_ROLES.has(role)) line.name = shorten(textIn(element, LONGEST_NAME), LONGEST_NAME);
  if (!line.name) addContext(line, element);
  else if (OPERABLE_ROLES.has(role) || !role) line.near = nearbyText(element);
  if (line.near === line.name) line.near = "";
  if (line.name && element instanceof HTMLAnchorElement && element.href) addState(line, labelled("url", element.href, 200));
  return line;
}
