// Line drawings on a grid of 16, and buttons that show one in place of their name.
import { button, h, setText } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const SHEET = "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5";
const PATHS = {
  plus: "M8 3v10M3 8h10",
  history: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3.2l2.2 1.3",
  up: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
  square: "M4.5 4.5h7v7h-7z",
  cross: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  tick: "M3.5 8.5l3 3 6-7",
  arc: "M8 3a5 5 0 1 1-5 5",
  bin: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  copy: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
  speaker: "M2.5 6v4H5l3.5 3V3L5 6zM11 6q1.5 2 0 4M12.8 4q3 4 0 8",
  microphone: "M6 4a2 2 0 0 1 4 0v3.5a2 2 0 0 1-4 0zM3.5 7.5a4.5 4.5 0 0 0 9 0M8 12v2",
  clip: "M12 5v5.5a4 4 0 0 1-8 0v-6a2.6 2.6 0 0 1 5.2 0v5.8a1.2 1.2 0 0 1-2.4 0V5.5",
  page: "M2 3h12v10H2zM2 6h12",
  live: "M1.5 8Q8 0 14.5 8 8 16 1.5 8M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
  selection: "M2.5 4h11M2.5 8h11M2.5 12h6",
  element: "M3 3l4 10.5L8.7 8.7 13.5 7z",
  screenshot: "M2 5.5V3h3M11 3h3v2.5M14 10.5V13h-3M5 13H2v-2.5",
  image: "M2 3h12v10H2zM2 11l4-4 5 6M9.5 10.5l2-2L14 11",
  tabs: "M2 6h9v7.5H2zM5 3h9v7.5",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  list: "M2.5 4h.5M2.5 8h.5M2.5 12h.5M6 4h7.5M6 8h7.5M6 12h7.5",
  pulse: "M1.5 8h3L6.5 3l3 10 2-5h3",
  sliders: "M2 4.5h6.5M12 4.5h2M2 11.5h2M7.5 11.5H14M10.2 2.8a1.7 1.7 0 1 0 .1 0M5.7 9.8a1.7 1.7 0 1 0 .1 0",
  folder: "M2 3.5h4.2L7.7 5H14v7.5H2z",
  pdf: SHEET,
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", "0 0 16 16");
  drawing.classList.add("icon");
  drawing.ariaHidden = "true";
  drawing.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name] ?? SHEET);
  return drawing;
}

/**
 * @param {string} name
 * @param {IconName} picture
 * @param {() => unknown} onClick
 * @param {string} [style]
 */
export function iconButton(name, picture, onClick, style = "") {
  const element = button("", onClick, `iconic ${style}`);
  element.append(icon(picture), h("span", { class: "unseen" }, name));
  element.title = name;
  return element;
}

/**
 * @param {HTMLButtonElement} element One from iconButton.
 * @param {string} name
 * @param {IconName} picture
 */
export function relabel(element, name, picture) {
  element.querySelector("path")?.setAttribute("d", PATHS[picture]);
  setText(/** @type {Element} */ (element.lastElementChild), name);
  element.title = name;
}
