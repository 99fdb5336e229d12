// Walks the flat tree once and makes tree lines of it.

import { conceal } from "../../cdp/page/conceal.js";
import { attr, boxOf, childrenOf, is, isFrame, isRendered, shadowOf, squash, tagOf } from "../../cdp/page/dom.js";
import { isEditable } from "../../cdp/page/fields.js";
import { around, frameWindow, hasRoom, overlap, viewportArea } from "../../cdp/page/geometry.js";
import { idOf } from "../../cdp/page/ids.js";
import { drawnSurface } from "../../cdp/page/surfaces.js";
import { adoptRoot, floating } from "../../cdp/page/survey.js";
import { CONTAINER_ROLES, compact, compose, isWorthALine } from "./compose.js";
import { affordanceOf, lineFor } from "./line.js";
import { childrenInClip } from "./longlist.js";
import { consider } from "./probe.js";
import { CELL_ROLES, nameOf, OPERABLE_ROLES, roleOf } from "./roles.js";
import { inReadingOrder, isExcluded, isFolded } from "./shown.js";
import { scrollState, shownValue } from "./states.js";

/**
 * @typedef {import("./line.js").Line} Line
 * @typedef {import("../../cdp/page/geometry.js").Area} Area
 *
 * @typedef {object} Walk What holds for one whole walk.
 * @property {Area} [view] Only what lies in here counts.
 * @property {Set<Element>} [detours] Elements that may lie outside the view, around floating ones that lie in it.
 * @property {boolean} [textOnly]
 * @property {boolean} [textRefs] Text gets the id of its block.
 * @property {boolean} [allOptions]
 *
 * @typedef {object} Place What an element hands down to its children.
 * @property {Area} [clip]
 * @property {Area} [absoluteClip] The clip for absolutely positioned descendants.
 * @property {string} cursor
 * @property {boolean} inControl
 * @property {boolean} inCell
 * @property {boolean} faded
 * @property {string} said Text that a name already carries.
 */

const CELL_GAP = " | ";
const MOST_LISTED_OPTIONS = 30;
/** What these hold is not drawn as page content. */
const OPAQUE = "select, textarea, canvas, video, audio";
const LIVELY_SVG = "text, a, foreignObject, [role], [tabindex], [class], [onclick]";

/** Collects the lines at one level, joining inline text. */
class Level {
  /** @type {Line[]} */
  lines = [];
  text = "";
  keepsSpaces = false;
  /** @type {Element | undefined} */
  textHolder;

  endLine() {
    if (!this.text) return;
    const name = conceal(this.keepsSpaces ? this.text.trimEnd() : squash(this.text));
    if (name) this.lines.push(this.textHolder ? { name, id: idOf(this.textHolder) } : { name });
    this.text = "";
    this.keepsSpaces = false;
    this.textHolder = undefined;
  }

  /** @param {Line[]} lines */
  add(lines) {
    this.endLine();
    for (const line of lines) this.lines.push(line);
  }
}

/** @type {(box: Area, clip: Area) => boolean} */
const touches = (box, clip) => box.bottom > clip.top && box.top < clip.bottom && box.right > clip.left && box.left < clip.right;

/**
 * Whether the element, or what spills out of it, can be in view.
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Area} clip
 */
function mayReach(element, box, clip) {
  if (touches(box, clip) || (!box.width && !box.height)) return true;
  if (box.top >= clip.bottom || box.left >= clip.right) return false;
  const right = Math.max(box.right, box.left + element.scrollWidth);
  return touches({ left: box.left, top: box.top, right, bottom: Math.max(box.bottom, box.top + element.scrollHeight) }, clip);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Walk} walk
 * @param {Place} place
 * @param {Level} level
 */
function walkChildren(element, style, walk, place, level) {
  const root = shadowOf(element);
  if (root) adoptRoot(root);
  const showsText = !place.faded && style.visibility === "visible";
  /** @type {boolean | undefined} */
  let isPartlyClipped;
  for (const child of place.clip ? childrenInClip(element, place.clip, walk.detours) : inReadingOrder(childrenOf(element))) {
    if (child instanceof Element) {
      walkElement(child, walk, place, level);
      continue;
    }
    if (!(child instanceof Text) || !showsText) continue;
    const { data } = child;
    const isBlank = !data.trim();
    if (!isBlank && place.said?.includes(compact(data))) continue;
    if (place.clip && !isBlank) {
      const [box, clip] = [boxOf(element), place.clip];
      isPartlyClipped ??= !box.height || box.top < clip.top || box.bottom > clip.bottom || element.scrollHeight > box.height + 1;
      if (isPartlyClipped && !touches(rangeOf(child).getBoundingClientRect(), clip)) continue;
    }
    if (walk.textRefs && !isBlank) level.textHolder ??= element;
    if (place.inCell || !/\n| {2}/.test(data) || style.whiteSpaceCollapse === "collapse") {
      level.text += data;
      continue;
    }
    for (const [index, piece] of data.split("\n").entries()) {
      if (index) level.endLine();
      level.text += piece;
      level.keepsSpaces = true;
    }
  }
}

/** @param {Node} node */
function rangeOf(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

/**
 * Where an element stands with regard to the view: "in" it, "spills" into it, is a "detour" to a floating
 * element that is in it, or is "out".
 * @param {Element} element
 * @param {Area} clip
 * @param {Walk} walk
 */
function standing(element, clip, walk) {
  const box = boxOf(element);
  if (touches(box, clip)) return "in";
  // A styled control may be parked anywhere, and is where it is drawn.
  if (element instanceof HTMLInputElement) return touches(boxOf(drawnSurface(element)), clip) ? "in" : "out";
  if (mayReach(element, box, clip)) return "spills";
  return walk.detours?.has(element) ? "detour" : "out";
}

/**
 * @param {Element} element
 * @param {Walk} walk
 * @param {Place} outer
 * @param {Level} level
 */
function walkElement(element, walk, outer, level) {
  let { clip, absoluteClip } = outer;
  if (clip && floating.has(element)) clip = getComputedStyle(element).position === "fixed" ? walk.view : absoluteClip;
  const where = clip ? standing(element, clip, walk) : "in";
  if (where === "out" || isExcluded(element)) return;
  const style = getComputedStyle(element);
  const { display, cursor } = style;
  const isInline = display === "inline" || display === "contents";
  if (display === "none" || (!isInline && isFolded(element, style))) return;
  consider(element);

  const tag = tagOf(element);
  const overflows = !isInline && style.overflowY !== "visible" && tag !== "html" && tag !== "body";
  if (clip && overflows && hasRoom(boxOf(element))) clip = overlap(clip, boxOf(element));
  if (clip && style.position !== "static") absoluteClip = clip;
  // Content below the fold is often transparent only until it is scrolled to.
  const faded = outer.faded || (style.opacity === "0" && touches(boxOf(element), viewportArea()));
  /** @type {Place} */
  const place = { ...outer, clip, absoluteClip, faded, cursor };

  let role = walk.textOnly ? textOnlyRole(element) : roleOf(element);
  const isOutOfView =
    where === "detour" ? !CONTAINER_ROLES.has(role) : where === "spills" && display !== "contents" && OPERABLE_ROLES.has(role);
  const isDormant = faded && style.pointerEvents === "none" && (outer.faded || drawnSurface(element) === element);
  const isMute = isOutOfView || isDormant || style.visibility !== "visible";
  if (isMute) role = "";
  const isCell = CELL_ROLES.has(role) && !element.querySelector("table, h1, h2, h3, form, ul");
  const gap = () => {
    const isBoxlessRow = display === "contents" && is(element, "tr, li, [role=row], [role=listitem]");
    if (isInline && tag !== "br" && !isBoxlessRow) return;
    if (outer.inCell || isCell || display.startsWith("inline-")) level.text += " ";
    else level.endLine();
  };
  if (isCell) {
    place.inCell = true;
    // A cell at the edge of the view would otherwise read as empty.
    if (clip && where === "in" && boxOf(element).height < innerHeight / 2) place.clip = around(clip, boxOf(element));
    if (element.previousElementSibling) level.text += CELL_GAP;
  }

  const mayBeWorked =
    !walk.textOnly && !isMute && !faded && !outer.inControl && !OPERABLE_ROLES.has(role) && tag !== "html" && tag !== "body";
  const affordance = mayBeWorked ? ownAffordance(element, outer, place) : "";
  const more = overflows && !walk.textOnly && !isMute && !isEditable(element) ? scrollState(element) : "";
  gap();
  if (role === "field") addFieldText(element, level);
  else if (role === "iframe") level.add(frameLines(element, place));
  else if (affordance || more || isWorthALine(element, role)) {
    const lines = compose(element, style, { role, affordance, more, faded }, innerLines(element, style, role, walk, place));
    if (lines.length) level.add(lines);
  } else if (!isFrame(element) && !is(element, OPAQUE) && (tag !== "svg" || element.querySelector(LIVELY_SVG))) {
    walkChildren(element, style, walk, place, level);
  }
  gap();
}

/**
 * @param {Element} element
 * @param {Place} outer
 * @param {Place} place What it hands down, which a label or a list adds to.
 */
function ownAffordance(element, outer, place) {
  if (element instanceof HTMLLabelElement && (element.control || element.id)) {
    const { control } = element;
    place.said = control && isRendered(control) && !isExcluded(control) ? compact(nameOf(control)) : "";
    return "";
  }
  // A list's pointer and listeners are meant for its items.
  if (is(element, "ul, ol, table, tbody") && !element.matches(":empty")) {
    place.cursor = outer.cursor;
    return "";
  }
  if (attr(element, "aria-sort") !== null) {
    place.inControl = true;
    return "click";
  }
  return /resize/.test(place.cursor + attr(element, "class"))
    ? ""
    : affordanceOf(element, place.cursor === outer.cursor ? "" : place.cursor);
}

/**
 * @param {Element} field
 * @param {Level} level
 */
function addFieldText(field, level) {
  const isButton = is(field, "[type=submit], [type=button], [type=reset]");
  const lines = conceal(isButton ? /** @type {HTMLInputElement} */ (field).value : shownValue(field, "")).split("\n");
  if (lines.length > 1) level.add(lines.map((name) => ({ name })));
  else level.text += ` ${lines[0]} `;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} role
 * @param {Walk} walk
 * @param {Place} place
 */
function innerLines(element, style, role, walk, place) {
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].slice(0, walk.allOptions ? Infinity : role === "listbox" ? MOST_LISTED_OPTIONS : 0);
    return options.map((option) => ({ ...lineFor(option, "option", true), name: conceal(option.label) }));
  }
  const inner = new Level();
  if (!isEditable(element) && !is(element, `${OPAQUE}, svg, progress, meter`)) {
    const inControl = place.inControl || (OPERABLE_ROLES.has(role) && role !== "treeitem" && role !== "menuitem");
    walkChildren(element, style, walk, { ...place, inControl, inCell: place.inCell && !CONTAINER_ROLES.has(role) }, inner);
  }
  inner.endLine();
  return inner.lines;
}

/** @param {Element} element */
function textOnlyRole(element) {
  if (isFrame(element)) return "iframe";
  const tag = tagOf(element);
  if (tag === "td" || tag === "th") return "cell";
  return tag === "input" || tag === "textarea" || tag === "select" || /** @type {HTMLElement} */ (element).editContext
    ? "field"
    : "";
}

/**
 * @param {Element} frame
 * @param {Place} place
 * @returns {Line[]}
 */
function frameLines(frame, { clip, faded }) {
  const box = boxOf(frame);
  const seen = clip ? overlap(box, clip) : box;
  if (faded || frame.clientWidth < 2 || frame.clientHeight < 2 || !hasRoom(seen)) return [];
  return [{ ...lineFor(frame, "iframe", true), window: frameWindow(frame, seen) }];
}

/**
 * The lines for some elements, flattened, each with its depth.
 * @param {Element[]} roots
 * @param {Walk} walk
 * @returns {Line[]}
 */
export function walkLines(roots, walk) {
  const level = new Level();
  const { view } = walk;
  for (const root of roots) {
    walkElement(
      root,
      walk,
      { clip: view, absoluteClip: view, cursor: "", inControl: false, inCell: false, faded: false, said: "" },
      level,
    );
    level.endLine();
  }
  /** @type {Line[]} */
  const flat = [];
  /** @type {(lines: Line[], depth: number) => void} */
  const flatten = (lines, depth) => {
    for (const { children, ...line } of lines) {
      flat.push(depth ? { ...line, depth } : line);
      if (children) flatten(children, depth + 1);
    }
  };
  flatten(level.lines, 0);
  return flat;
}
