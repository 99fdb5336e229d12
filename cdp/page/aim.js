// Finds the points at which a pointer really reaches an element.
import { conceal, refreshConcealed } from "./conceal.js";
import {
  attr,
  boxOf,
  childrenOf,
  elementAt,
  is,
  isFrame,
  isRendered,
  isWithin,
  lineage,
  nearest,
  shorten,
  squash,
  tagOf,
} from "./dom.js";
import { frameMatrix, hasRoom, overlap, viewportArea } from "./geometry.js";
import { elementOf, Refusal } from "./ids.js";
import { isRestless, nextFrame, runningAnimations, timeLeft } from "./settle.js";
import { drawnSurface, surfacesOf } from "./surfaces.js";
import { floating, refreshSurvey } from "./survey.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{points: Point[], width: number, height: number, cover: string}} Sighting
 */

export const CONTROLS = `a[href], button, input, select, textarea, summary, ${"button link checkbox switch radio tab menuitem option"
  .split(" ")
  .map((role) => `[role=${role}]`)
  .join(", ")}`;
const FRACTIONS = [0.5, 0.2, 0.8, 0.04, 0.96];
const MOST_POINTS = 5;
const LONGEST_ANIMATION = 5000;
const LONGEST_DRIFT = 1500;

/**
 * A few words that tell a reader which element is meant.
 * @param {Element} element
 */
export function sketch(element) {
  refreshConcealed();
  const layer = lineage(element).find((at) => floating.has(at) || is(at, "dialog, [role=dialog]")) ?? element;
  const id = attr(layer, "id");
  const classes = [...layer.classList].slice(0, 2).map((name) => `.${name}`);
  const isPage = is(layer, "html, body");
  const text = attr(layer, "aria-label") ?? (layer instanceof HTMLElement && !isPage ? layer.innerText : "");
  const words = shorten(conceal(squash(text)), 80);
  return shorten(conceal(tagOf(layer) + (id ? `#${id}` : classes.join(""))), 60) + (words && ` ${JSON.stringify(words)}`);
}

/**
 * The line boxes of an element or, if it has no size of its own, of what it holds.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function boxesOf(element) {
  const own = [...element.getClientRects()].filter(hasRoom);
  if (own.length) return own;
  const range = new Range();
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    range.selectNode(child);
    return [...range.getClientRects()].filter(hasRoom);
  });
}

/** @param {Element} element */
export function refuseIfDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : (nearest(element, CONTROLS) ?? element);
  if (is(control, ":disabled") || nearest(control, "[aria-disabled=true]")) {
    throw new Refusal("disabled", "the element is disabled. Do first what the page needs to enable it.");
  }
}

/** @type {(element: Element) => boolean} */
export const isRenderedLazily = (element) => lineage(element).some((at) => getComputedStyle(at).contentVisibility === "auto");

/**
 * Waits until the element has stopped moving. One that never stops is left to the landing check.
 * @param {Element} element
 * @param {boolean} scrolled
 */
export async function holdStill(element, scrolled) {
  const line = lineage(element);
  const moving = runningAnimations().filter(({ effect }) => line.includes(/** @type {any} */ (effect).target));
  const ending = moving.filter((animation) => timeLeft(animation) < LONGEST_ANIMATION);
  await Promise.allSettled(ending.map((animation) => animation.finished));
  if (!scrolled && !moving.length && !isRestless()) return;
  const end = performance.now() + (moving.length > ending.length ? 100 : LONGEST_DRIFT);
  // A script that moves it on a timer may leave it alone for a frame or two, and so may the rendering of what has come near.
  let stillFramesNeeded = scrolled && isRenderedLazily(element) ? 4 : 1;
  for (let stillFrames = 0; stillFrames < stillFramesNeeded && performance.now() < end; ) {
    const before = boxOf(element);
    await nextFrame();
    const after = boxOf(element);
    if (Math.hypot(after.x - before.x, after.y - before.y) < 0.5) stillFrames++;
    else [stillFrames, stillFramesNeeded] = [0, 4];
  }
}

/**
 * @param {Element} surface
 * @param {Element} element
 * @param {Sighting} sighting
 * @param {Point[]} fallback Points on a control inside the surface, which would take the click for itself.
 */
function sample(surface, element, sighting, fallback) {
  const areas = boxesOf(surface).map((box) => overlap(box, viewportArea()));
  for (const area of areas.filter(hasRoom).slice(0, 4)) {
    for (const down of FRACTIONS) {
      for (const across of FRACTIONS) {
        const point = { x: area.left + (area.right - area.left) * across, y: area.top + (area.bottom - area.top) * down };
        const hit = elementAt(point.x, point.y);
        const line = lineage(hit);
        const depth = line.indexOf(surface);
        if (depth < 0) {
          // The page itself is hit where the element is clipped, and is no cover.
          if (hit && !is(hit, "html, body") && !surfacesOf(element).some((other) => line.includes(other)))
            sighting.cover ||= sketch(hit);
        } else if (hit && isFrame(hit)) {
          // What lies there is another document, which is judged and aimed at on its own.
          sighting.cover ||= sketch(hit);
        } else if (line.slice(0, depth).some((at) => at !== element && is(at, CONTROLS))) {
          if (surface === element) fallback.push(point);
        } else if (sighting.points.push(point) >= (window === top ? 1 : MOST_POINTS)) return;
      }
    }
  }
}

/**
 * Scrolls if asked to, waits for the element to hold still, and finds points on it or its label.
 * @param {number} id
 * @param {ScrollLogicalPosition | ""} align
 * @param {boolean} needsEnabled
 * @returns {Promise<Sighting>}
 */
export async function aim(id, align, needsEnabled) {
  refreshSurvey();
  const element = elementOf(id);
  if (isFrame(element)) throw new Refusal("bad_input", "that is a frame. Target an element inside it.");
  if (needsEnabled) refuseIfDisabled(element);
  const surfaces = surfacesOf(element).filter((surface) => isRendered(surface) && boxesOf(surface).length);
  if (!surfaces.length) {
    throw new Refusal("covered", "the element is hidden or has no size. Open or hover over what reveals it first.");
  }
  const shown = drawnSurface(element);
  const textBefore = element.textContent;
  if (align) shown.scrollIntoView({ block: align, inline: "center", behavior: "instant" });
  await holdStill(shown, !!align);
  elementOf(id);
  if (align && element.textContent !== textBefore && is(element, `${CONTROLS}, li, tr, [role=row], [role=listitem]`)) {
    throw new Refusal("stale", "scrolling gave the element other content, as virtual lists do. Look again.");
  }

  /** @type {Sighting} */
  const sighting = { points: [], width: innerWidth, height: innerHeight, cover: "" };
  /** @type {Point[]} */
  const fallback = [];
  for (const surface of surfaces) if (!sighting.points.length) sample(surface, element, sighting, fallback);
  if (!sighting.points.length) sighting.points = fallback.slice(0, MOST_POINTS);
  if (!sighting.points.length && align && needsEnabled) explainMiss(element);
  // A cover that is fading out is gone by the next try.
  const fading = sighting.points.length ? [] : runningAnimations().filter((animation) => timeLeft(animation) < 1000);
  await Promise.allSettled(fading.map((animation) => animation.finished));
  return sighting;
}

/**
 * Throws if the element is out of a pointer's reach for a reason other than a cover.
 * @param {Element} element
 */
function explainMiss(element) {
  if (nearest(element, "[inert]")) {
    throw new Refusal("covered", "the element is in an inert part of the page. Close what is open above it.");
  }
  const blocked = lineage(element).filter((at) => getComputedStyle(at).pointerEvents === "none");
  if (blocked[0] === element && drawnSurface(element) === element && !blocked.includes(document.body)) {
    throw new Refusal("disabled", "the element takes no pointer input (pointer-events: none).");
  }
}

/**
 * Carries points out of a frame into this document.
 * @param {number} frameId
 * @param {Sighting} inner
 * @param {boolean} reachableOnly Drop the points at which something else is on top.
 * @param {boolean} scrolled
 * @returns {Promise<Sighting>}
 */
export async function lift(frameId, inner, reachableOnly, scrolled) {
  refreshSurvey();
  const frame = elementOf(frameId);
  if (reachableOnly) await holdStill(frame, scrolled);
  // Chrome routes input to another process by the last frame that it drew.
  if (scrolled) await nextFrame();
  const matrix = frameMatrix(frame);
  let { cover } = inner;
  const points = inner.points
    .map(({ x, y }) => matrix.transformPoint({ x: x / inner.width, y: y / inner.height }))
    .map(({ x, y }) => ({ x, y }))
    .filter(({ x, y }) => {
      if (!reachableOnly) return true;
      const hit = elementAt(x, y);
      if (hit && !isWithin(hit, frame)) cover ||= sketch(hit);
      return hit === frame;
    });
  return { points, width: innerWidth, height: innerHeight, cover };
}

/**
 * The top left and bottom right corners of each element.
 * @param {number[]} ids
 * @returns {Sighting}
 */
export function corners(ids) {
  const points = ids.flatMap((id) => {
    const box = boxOf(drawnSurface(elementOf(id)));
    return [
      { x: box.left, y: box.top },
      { x: box.right, y: box.bottom },
    ];
  });
  return { points, width: innerWidth, height: innerHeight, cover: "" };
}
