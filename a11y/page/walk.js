// Walks the flat tree once and makes tree lines of it.

import { conceal } from "../../cdp/page/conceal.js";
import { attr, boxOf, childrenOf, is, isFrame, isRendered, shadowOf, shorten, squash, tagOf } from "../../cdp/page/dom.js";
import { isEditable } from "../../cdp/page/fields.js";
import { frameWindow, hasRoom, overlap, viewportArea } from "../../cdp/page/geometry.js";
import { idOf } from "../../cdp/page/ids.js";
import { adoptRoot, floating } from "../../cdp/page/survey.js";
import { addContext, addState, affordanceOf, LONGEST_MADE_UP_NAME, lineFor } from "./line.js";
import { consider } from "./probe.js";
import { CELL_ROLES, nameOf, OPERABLE_ROLES, roleOf, setOf } from "./roles.js";
import { isExcluded, isFolded } from "./shown.js";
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

const CONTAINER_ROLES = setOf(
  "navigation main banner contentinfo complementary search dialog alertdialog alert status log list table grid treegrid tree tablist tabpanel menu menubar listbox radiogroup toolbar article tooltip feed",
);
const ONLY_WHEN_NAMED = setOf("form region group figure image application");
const LEAF_ROLES = setOf("heading progressbar meter");
const ITEM_ROLES = setOf("row listitem");
const CELL_GAP = " | ";

/** @type {(text: string) => string} */
const compact = (text) => text.replace(/\s/g, "").toLowerCase();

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
  for (const child of childrenOf(element)) {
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
 * @param {Element} element
 * @param {Walk} walk
 * @param {Place} outer
 * @param {Level} level
 */
function walkElement(element, walk, outer, level) {
  let { clip, absoluteClip } = outer;
  let isInView = true;
  /** @type {DOMRect | undefined} */
  let box;
  if (clip) {
    if (floating.has(element)) clip = getComputedStyle(element).position === "fixed" ? walk.view : absoluteClip;
    box = boxOf(element);
    // A styled checkbox is parked off the page, and is where its label is.
    if (box.right <= 0 && element instanceof HTMLInputElement && element.labels?.length) box = boxOf(element.labels[0]);
    isInView = !!clip && touches(box, clip);
    if (clip && !isInView && !walk.detours?.has(element) && !mayReach(element, box, clip)) return;
  }
  if (isExcluded(element)) return;
  const style = getComputedStyle(element);
  const { display } = style;
  if (display === "none") return;
  const tag = tagOf(element);
  const isInline = display === "inline" || display === "contents";
  if (!isInline && isFolded(element, style)) return;
  consider(element);

  const overflows = !isInline && style.overflowY !== "visible" && tag !== "html" && tag !== "body";
  if (clip && box && overflows && hasRoom(box)) clip = overlap(clip, box);
  if (clip && style.position !== "static") absoluteClip = clip;
  // Content below the fold is often transparent only until it is scrolled to.
  const faded = outer.faded || (style.opacity === "0" && touches(box ?? boxOf(element), viewportArea()));
  const { cursor } = style;
  /** @type {Place} */
  const place = { ...outer, clip, absoluteClip, faded, cursor };

  const isTransparent =
    (faded && style.pointerEvents === "none") || (!isInView && display !== "contents" && OPERABLE_ROLES.has(roleOf(element)));
  const role = walk.textOnly ? textOnlyRole(element) : roleOf(element);
  const isCell = CELL_ROLES.has(role) && !element.querySelector("table, h1, h2, h3, form, ul");
  const gap = () => {
    if (isInline && tag !== "br") return;
    if (outer.inCell || isCell || display.startsWith("inline-")) level.text += " ";
    else level.endLine();
  };
  if (isCell) {
    place.inCell = true;
    if (element.previousElementSibling) level.text += CELL_GAP;
  }

  let affordance = "";
  if (!walk.textOnly && !outer.inControl && !OPERABLE_ROLES.has(role) && tag !== "html" && tag !== "body" && !faded) {
    const control = element instanceof HTMLLabelElement ? element.control : null;
    if (control) place.said = isRendered(control) && !isExcluded(control) ? compact(nameOf(control)) : "";
    // A list's pointer is meant for its items.
    else if (is(element, "ul, ol, table, tbody") && cursor !== outer.cursor) place.cursor = outer.cursor;
    else affordance = affordanceOf(element, cursor === outer.cursor ? "" : cursor);
  }
  const more = overflows && !walk.textOnly && !isEditable(element) ? scrollState(element) : "";
  const isListed = role && (isListedRole(role) || (ONLY_WHEN_NAMED.has(role) && nameOf(element)));

  gap();
  if ((isListed || affordance || more) && !isTransparent && style.visibility === "visible") {
    const lines = linesFor(element, style, { role, affordance, more }, walk, place);
    if (role === "field" && lines.length === 1) level.text += ` ${lines[0].name} `;
    else if (lines.length) level.add(lines);
  } else if (tag !== "svg" || element.querySelector("text, a, foreignObject, [role], [tabindex], [class], [onclick]")) {
    if (!isFrame(element) && !is(element, "select, textarea, canvas, video, audio"))
      walkChildren(element, style, walk, place, level);
  }
  gap();
}

/** @type {(role: string) => boolean} */
const isListedRole = (role) =>
  OPERABLE_ROLES.has(role) ||
  CONTAINER_ROLES.has(role) ||
  LEAF_ROLES.has(role) ||
  ITEM_ROLES.has(role) ||
  role === "iframe" ||
  role === "field";

/** @param {Element} element */
function textOnlyRole(element) {
  if (isFrame(element)) return "iframe";
  const tag = tagOf(element);
  if (tag === "td" || tag === "th") return "cell";
  return tag === "input" || tag === "textarea" || tag === "select" ? "field" : "";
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
 * The lines for an element that has a role worth saying, or can be operated.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {{role: string, affordance: string, more: string}} nature
 * @param {Walk} walk
 * @param {Place} place
 * @returns {Line[]}
 */
function linesFor(element, style, { role, affordance, more }, walk, place) {
  if (role === "iframe") return frameLines(element, place);
  if (role === "field") {
    const isButton = is(element, "[type=submit], [type=button], [type=reset]");
    const text = conceal(isButton ? /** @type {HTMLInputElement} */ (element).value : shownValue(element, ""));
    return text.split("\n").map((name) => ({ name }));
  }
  const isSelect = element instanceof HTMLSelectElement;
  const isOperable = OPERABLE_ROLES.has(role) || isSelect;
  if (place.faded && !isOperable && (role === "heading" || role === "image")) return [];

  const inner = new Level();
  if (isSelect) {
    const options = walk.allOptions || role === "listbox" ? [...element.options] : [];
    inner.add(options.map((option) => ({ ...lineFor(option, "option", true), name: conceal(option.label) })));
  } else if (!isEditable(element) && !is(element, "canvas, video, audio, svg, progress, meter")) {
    const holdsControls = role === "treeitem" || role === "menuitem";
    const inControl = place.inControl || (isOperable && !holdsControls);
    walkChildren(element, style, walk, { ...place, inControl, inCell: place.inCell && !CONTAINER_ROLES.has(role) }, inner);
  }
  inner.endLine();
  let children = inner.lines;
  if (role === "row" && children.some((child) => child.role)) children = trimCellGaps(children);

  const holdsControl = hasRef(children);
  // A listener on a big or control-filled box serves its descendants, and a lone control needs no wrapper.
  const isOnlyListening = affordance !== "drag" && affordance !== "drop" && style.cursor !== "pointer";
  const isDelegate = isOnlyListening && (holdsControl || children.length > 4);
  const wrapsControl = affordance === "click" && children.length === 1 && holdsControl;
  const isWorkable = !!affordance && !isDelegate && !wrapsControl;
  const needsRef = isOperable || isWorkable || !!more;
  const keepsRole = isListedRole(role) || ONLY_WHEN_NAMED.has(role) || CELL_ROLES.has(role);
  if (!needsRef && (!keepsRole || CELL_ROLES.has(role))) return children;

  const isPlainItem = ITEM_ROLES.has(role) && !needsRef && attr(element, "aria-selected") !== "true";
  const line = isPlainItem
    ? { role, name: "" }
    : lineFor(element, keepsRole ? role : isWorkable ? "clickable" : "scrollable", needsRef);
  if (affordance === "drag") addState(line, "draggable");
  if (affordance === "drop") addState(line, "droppable");
  addState(line, more);
  if (isWorkable && !line.name && children[0] && !children[0].role) line.name = shorten(children[0].name, LONGEST_MADE_UP_NAME);
  if (!line.name && (isOperable || (isWorkable && !children.length))) addContext(line, element);

  children = withoutRepeats(line, children, isOperable || isWorkable || role === "heading");
  if (isPlainItem && children.length < 2) return children;
  const standsAlone = needsRef || (role !== "heading" && LEAF_ROLES.has(role)) || (!!line.name && !CONTAINER_ROLES.has(role));
  if (children.length) line.children = children;
  return children.length || standsAlone ? [line] : [];
}

/** @type {(lines: Line[]) => boolean} */
const hasRef = (lines) => lines.some((line) => (line.role && line.id) || hasRef(line.children ?? []));

/** @param {Line[]} lines */
function trimCellGaps(lines) {
  for (const line of lines) if (!line.role) line.name = line.name.replace(/^[| ]+|[| ]+$/g, "");
  return lines.filter((line) => line.role || line.name);
}

/**
 * Drops the text that a line, or a control's context, already says.
 * @param {Line} line
 * @param {Line[]} children
 * @param {boolean} isNamedByContent
 */
function withoutRepeats(line, children, isNamedByContent) {
  if (!children.length) return children;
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
