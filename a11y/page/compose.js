// Decides what lines an element makes together with those inside it, so that nothing is said twice.
import { attr, is, setOf, shorten } from "../../cdp/page/dom.js";
import { drawnSurface } from "../../cdp/page/surfaces.js";
import { addContext, addState, LONGEST_MADE_UP_NAME, lineFor } from "./line.js";
import { CELL_ROLES, nameOf, OPERABLE_ROLES } from "./roles.js";

/** @typedef {import("./line.js").Line} Line */

export const CONTAINER_ROLES = setOf(
  "navigation main banner contentinfo complementary search dialog alertdialog alert status log list table grid treegrid tree tablist tabpanel menu menubar listbox radiogroup toolbar article tooltip feed",
);
const ONLY_WHEN_NAMED = setOf("form region group figure image application");
const LEAF_ROLES = setOf("heading progressbar meter");
const ITEM_ROLES = setOf("row listitem");

/** @type {(text: string) => string} */
export const compact = (text) => text.replace(/\s/g, "").toLowerCase();

/** @type {(role: string) => boolean} */
const isListedRole = (role) =>
  OPERABLE_ROLES.has(role) || CONTAINER_ROLES.has(role) || LEAF_ROLES.has(role) || ITEM_ROLES.has(role);

/** @type {(element: Element, role: string) => boolean} */
export const isWorthALine = (element, role) => !!role && (isListedRole(role) || (ONLY_WHEN_NAMED.has(role) && !!nameOf(element)));

/** @type {(lines: Line[]) => boolean} */
const hasRef = (lines) => lines.some((line) => (line.role && line.id) || hasRef(line.children ?? []));

/** @param {Line[]} lines */
function trimCellGaps(lines) {
  for (const line of lines) if (!line.role) line.name = line.name.replace(/^[| ]+|[| ]+$/g, "");
  return lines.filter((line) => line.role || line.name);
}

/**
 * Whether an element that only seems operable really is something to operate.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} affordance
 * @param {Line[]} children
 */
function isWorkable(element, style, affordance, children) {
  if (affordance === "drag" || affordance === "drop") return true;
  const holdsControl = hasRef(children);
  // A lone control needs no wrapper, and a listener on a big or control-filled box serves its descendants.
  if (style.cursor === "pointer") return !(holdsControl && children.length === 1);
  const isFocusGuard = affordance === "focus" && !children.length && !nameOf(element);
  return !!affordance && !holdsControl && children.length <= 4 && !isFocusGuard;
}

/**
 * Drops the text that a line, or a control's context, already says.
 * @param {Line} line
 * @param {Line[]} children
 * @param {boolean} isNamedByContent
 */
function withoutRepeats(line, children, isNamedByContent) {
  const said = compact(line.name + (line.role === "combobox" || line.role === "textbox" ? (line.states ?? "") : ""));
  return children.filter((child, index) => {
    if (child.role && (child.id || child.children)) return true;
    const text = compact(child.name);
    if (isNamedByContent) return !said.includes(text);
    const isContext = ITEM_ROLES.has(line.role ?? "") && children.some((other) => other.near === child.name);
    return !!child.role || !(isContext || (index === 0 && text === said));
  });
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {{role: string, affordance: string, more: string, faded: boolean}} nature
 * @param {Line[]} inner
 * @returns {Line[]}
 */
export function compose(element, style, { role, affordance, more, faded }, inner) {
  const isOperable = OPERABLE_ROLES.has(role) || element instanceof HTMLSelectElement;
  if (faded && (role === "heading" || role === "image")) return [];
  const children = role === "row" && inner.some((child) => child.role) ? trimCellGaps(inner) : inner;
  const isWorked = !!affordance && isWorkable(element, style, affordance, children);
  const needsRef = isOperable || isWorked || !!more;
  const keepsRole = isListedRole(role) || ONLY_WHEN_NAMED.has(role) || CELL_ROLES.has(role);
  if (!needsRef && (!keepsRole || CELL_ROLES.has(role))) return children;

  const isPlainItem = ITEM_ROLES.has(role) && !needsRef && attr(element, "aria-selected") !== "true";
  const ownRole = keepsRole ? role : isWorked ? "clickable" : "scrollable";
  const line = isPlainItem ? { role, name: "" } : lineFor(element, ownRole, needsRef);
  // Chrome names a focusable box after all that it holds.
  if (!keepsRole && !is(element, "[aria-label], [aria-labelledby], [title]")) line.name = "";
  if (isWorked && affordance === "drag") addState(line, "draggable");
  if (isWorked && affordance === "drop") addState(line, "droppable");
  addState(line, more);
  const takesNoPointer = isOperable && style.pointerEvents === "none" && drawnSurface(element) === element;
  if (
    takesNoPointer &&
    is(element, "a, button") &&
    getComputedStyle(document.body).pointerEvents !== "none" &&
    !line.states?.includes("disabled")
  ) {
    addState(line, "disabled");
  }
  const mayBorrowName = isWorked && !CONTAINER_ROLES.has(role) && role !== "form" && children.length <= 6;
  if (mayBorrowName && !line.name && children[0] && !children[0].role)
    line.name = shorten(children[0].name, LONGEST_MADE_UP_NAME);
  if (!line.name && (isOperable || (isWorked && !children.length))) addContext(line, element);

  const rest = children.length ? withoutRepeats(line, children, isOperable || role === "heading") : children;
  if (isPlainItem && rest.length < 2) return rest;
  if (rest.length) line.children = rest;
  const isEmptyContainer = CONTAINER_ROLES.has(role) && !children.length;
  const saysSomething = needsRef || rest.length || role === "progressbar" || role === "meter" || (line.name && !isEmptyContainer);
  return saysSomething ? [line] : [];
}
