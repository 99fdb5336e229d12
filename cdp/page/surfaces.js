// Where a person sees and presses a control, which for styled ones is not the control itself.
import { boxOf, is, isRendered, lineage } from "./dom.js";

/**
 * Whether a form control is there only for the keyboard and for forms, while something else is drawn for it.
 * @param {Element} field
 */
export function isUnseen(field) {
  const { editContext } = /** @type {HTMLElement} */ (field);
  if (editContext) return !field.textContent;
  if (!is(field, "input, textarea, select")) return false;
  const [box, style] = [boxOf(field), getComputedStyle(field)];
  const around = field.parentElement ? boxOf(field.parentElement) : box;
  const isTiny = box.width < 3 || box.height < 3 || (!around.height && around.width < 12);
  const isClipped = /^rect\((0|1)px, \1px/.test(style.clip) || style.clipPath === "inset(50%)";
  const isBehind = field instanceof HTMLTextAreaElement && (Number(style.zIndex) < 0 || box.width < 12);
  return isTiny || isClipped || isBehind || style.opacity === "0";
}

/**
 * The box that is drawn for an unseen field: a code editor, a dropdown, a slider's thumb.
 * @param {Element} field
 */
export function standInFor(field) {
  if (!isUnseen(field) || !isRendered(field) || field instanceof HTMLSelectElement) return undefined;
  const ancestors = lineage(field).slice(1);
  if (!(field instanceof HTMLInputElement)) return ancestors.find((at) => boxOf(at).width > 40 && boxOf(at).height > 16);
  // Any bigger box holds more than the control, and a press on it could mean anything.
  const wrapper = ancestors.slice(0, 3).find((at) => boxOf(at).width > 8 && boxOf(at).height > 8);
  return wrapper && boxOf(wrapper).height < 80 && wrapper.querySelectorAll("input, button, a").length === 1 ? wrapper : undefined;
}

/**
 * The element, its labels and its stand-in: a press on any of them works it.
 * @param {Element} element
 * @returns {Element[]}
 */
export function surfacesOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  const named = labels instanceof NodeList ? [...labels] : [];
  const standIn = named.length && is(element, "[type=checkbox], [type=radio]") ? undefined : standInFor(element);
  return [element, ...(standIn ? [standIn] : []), ...named];
}

/**
 * The surface that a person would point at.
 * @param {Element} element
 */
export function drawnSurface(element) {
  const isDrawn = (/** @type {Element} */ surface) => isRendered(surface) && !isUnseen(surface) && boxOf(surface).right > 0;
  return surfacesOf(element).find(isDrawn) ?? element;
}

/**
 * The lines that a code editor draws, in the order in which they stand. It keeps only those in view.
 * @param {Element} editor
 */
export function drawnLines(editor) {
  const isChrome = (/** @type {Element} */ at) =>
    /gutter|margin|number|measure|minimap|widget/i.test(at.getAttribute("class") ?? "");
  /** @type {Map<number, string>} */
  const rows = new Map();
  const texts = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const line = lineage(node.parentElement);
    if (!isRendered(line[0]) || line.slice(0, line.indexOf(editor)).some(isChrome)) continue;
    range.selectNode(node);
    const box = range.getClientRects()[0];
    const middle = box && (box.top + box.bottom) / 2;
    const row = [...rows.keys()].find((known) => Math.abs(known - middle) < 5) ?? middle;
    if (box) rows.set(row, (rows.get(row) ?? "") + node.nodeValue);
  }
  return [...rows].sort(([a], [b]) => a - b).map(([, text]) => text.replaceAll("\u00a0", " ").replaceAll("\u200b", ""));
}
