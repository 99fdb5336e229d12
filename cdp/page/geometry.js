// Rectangles, and the way from a frame's viewport to its parent's.
import { boxOf, lineage } from "./dom.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

/** @returns {Area} */
export const viewportArea = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @type {(a: Area, b: Area) => Area} */
export const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(area: Area) => boolean} */
export const hasRoom = (area) => area.right > area.left && area.bottom > area.top;

/**
 * Maps a place in a frame's viewport, as fractions of its size, to this document's viewport.
 * @param {Element} frame
 */
export function frameMatrix(frame) {
  let turn = new DOMMatrix();
  for (const at of lineage(frame)) {
    const { transform, rotate, scale } = getComputedStyle(at);
    const [scaleX = 1, scaleY = scaleX] = scale === "none" ? [] : scale.split(" ").map(Number);
    const own = new DOMMatrix().rotate(Number.parseFloat(rotate) || 0).scale(scaleX, scaleY);
    turn = own.multiply(new DOMMatrix(transform)).multiply(turn);
  }
  // The bounding box supplies what the styles don't: where the middle ended up, and any zoom.
  const box = boxOf(frame);
  const { offsetWidth: width, offsetHeight: height } = /** @type {HTMLElement} */ (frame);
  const zoom = box.width / (Math.abs(turn.a) * width + Math.abs(turn.c) * height) || 0;
  const style = getComputedStyle(frame);
  const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map((side) =>
    [`border-${side}-width`, `padding-${side}`].reduce((sum, part) => sum + Number.parseFloat(style.getPropertyValue(part)), 0),
  );
  return new DOMMatrix([turn.a, turn.b, turn.c, turn.d, box.x + box.width / 2, box.y + box.height / 2])
    .scale(zoom)
    .translate(left - width / 2, top - height / 2)
    .scale(width - left - right, height - top - bottom);
}

/**
 * The part of a frame's viewport, as fractions of its size, that lies in an area of this document's.
 * @param {Element} frame
 * @param {Area} area
 */
export function frameWindow(frame, { left, top, right, bottom }) {
  const inverse = frameMatrix(frame).inverse();
  const points = [left, right].flatMap((x) => [top, bottom].map((y) => inverse.transformPoint({ x, y })));
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)].map((part) => Math.min(1, Math.max(0, part || 0)));
}

/** @type {(a: Area, b: Area) => Area} */
export const around = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});
