// The page's half of settling: timers, animations, scrolling and a frame without mutations.
import { conceal, refreshConcealed } from "./conceal.js";
import { isRendered, nearest, shorten, squash } from "./dom.js";
import { allRoots, mutationListeners, refreshSurvey } from "./survey.js";
import {
  ACTION_PATIENCE,
  awaitsFrame,
  awaitsTimer,
  lateWorkDue,
  listenForTimers,
  runsOwnLoop,
  startTimers,
  stopTimers,
  timerListeners,
  timersUnderWay,
} from "./timers.js";

// Offscreen cross-origin frames get no animation frames at all.
const FRAME_TIMEOUT = 100;
const MOST_MUTATING_FRAMES = 12;
const MOST_CHANGED = 200;
// A transition of these changes neither the tree nor where anything is.
const PAINT_ONLY = /color$|^(background|outline|text-decoration|fill|stroke|filter)|shadow$|radius$/;
const ANNOUNCING = "[role=alert], [role=status], [aria-live]:not([aria-live=off]), output";

let mutationCount = 0;
let mutationsAtRest = -1;
let mutationsAtInput = 0;
let scrollCount = 0;
let scrollAtRest = 0;
let watching = false;
let heedsTints = false;
/** @type {WeakSet<Animation>} */
let earlierAnimations = new WeakSet();
/** @type {Map<Element, string>} Elements that the action changed, with "+" for added and "~" for altered. */
export const changedElements = new Map();
/** @type {Map<string, Element>} Messages that were on show while we waited. */
const announcements = new Map();

/** @param {MutationRecord} record */
function mayRevealOrAlter({ attributeName, oldValue, target }) {
  if (attributeName !== "class" && attributeName !== "style") {
    return /^(hidden|open|disabled|aria-(hidden|expanded|checked|selected|invalid|disabled))$/.test(attributeName ?? "");
  }
  const now = /** @type {Element} */ (target).getAttribute(attributeName) ?? "";
  const hiding = /hid|none|invisible/;
  const showing = /show|open|visible|block|flex/;
  return (hiding.test(oldValue ?? "") && !hiding.test(now)) || (showing.test(now) && !showing.test(oldValue ?? ""));
}

mutationListeners.push((records) => {
  mutationCount++;
  for (const record of watching ? records : []) {
    if (changedElements.size >= MOST_CHANGED) break;
    if (record.type === "attributes" && !mayRevealOrAlter(record)) continue;
    for (const node of record.type === "childList" ? record.addedNodes : [record.target]) {
      if (changedElements.size >= MOST_CHANGED) break;
      const element = node instanceof Element ? node : node.parentElement;
      const isNew = record.type === "childList" && element === node;
      if (element && !changedElements.has(element)) changedElements.set(element, isNew ? "+" : "~");
    }
  }
});

const scrollOffset = () => scrollX + scrollY;

/** @type {{request: number, activity?: number}} The frame after the last input, and how things stood when it began. */
let inputFrame = { request: 0 };

// Chrome often draws straight after input, before the Go side has asked us to settle.
function awaitInputFrame() {
  if (!watching) return;
  cancelAnimationFrame(inputFrame.request);
  inputFrame = { request: requestAnimationFrame(() => Object.assign(inputFrame, { activity: activityCount() })) };
}

/**
 * Whether the page answered the input at once, and has since drawn a frame that changed nothing more.
 * One that shows no answer gets another frame's time, as it may be busy out of our sight.
 */
function hasDrawnItsAnswer() {
  const { activity } = inputFrame;
  inputFrame.activity = undefined;
  return activity === activityCount() && mutationCount !== mutationsAtInput;
}

function onScroll() {
  scrollCount++;
}

/** Resolves once a frame has been drawn and the tasks that were queued by then have run. */
export function nextFrame() {
  return new Promise((resolve) => {
    const timeout = setTimeout(resolve, FRAME_TIMEOUT);
    requestAnimationFrame(() => {
      clearTimeout(timeout);
      resolve(queuedTasks());
    });
  });
}

function allRunningAnimations() {
  return allRoots()
    .flatMap((root) => root.getAnimations())
    .filter((animation) => animation.playState === "running" && animation.timeline instanceof DocumentTimeline);
}

/** @type {(animation: Animation) => boolean} */
const isTint = (animation) => !heedsTints && animation instanceof CSSTransition && PAINT_ONLY.test(animation.transitionProperty);

/** The running animations that may move, show or hide something. */
export const runningAnimations = () => allRunningAnimations().filter((animation) => !isTint(animation));

/** The elements whose colours are in transition. That matters only if the page listens for its end. */
export function tintedElements() {
  const tints = allRunningAnimations().filter((animation) => isTint(animation) && !earlierAnimations.has(animation));
  return [...new Set(tints.map(({ effect }) => /** @type {KeyframeEffect} */ (effect).target))].slice(0, 4);
}

export function heedTints() {
  heedsTints = true;
}

/** @param {Animation} animation */
export function timeLeft(animation) {
  const { endTime, localTime } = animation.effect?.getComputedTiming() ?? {};
  return (Number(endTime) - Number(localTime)) / Math.abs(animation.playbackRate);
}

const ownAnimations = () => runningAnimations().filter((animation) => !earlierAnimations.has(animation));

export const activityCount = () => mutationCount + scrollCount;

/** Whether the page may have changed since it last settled. */
export const isRestless = () => mutationCount !== mutationsAtRest || runsOwnLoop();

/**
 * Starts watching for what an action does.
 * @param {boolean} continues What its earlier input set going is still to be waited for.
 */
export function watch(continues) {
  refreshSurvey();
  startTimers(continues);
  mutationsAtInput = mutationCount;
  inputFrame.activity = undefined;
  if (continues && watching) return;
  listenForTimers();
  addEventListener("scroll", onScroll, { capture: true, passive: true });
  for (const type of ["pointerup", "keyup", "input"]) addEventListener(type, awaitInputFrame, { capture: true, passive: true });
  watching = true;
  heedsTints = false;
  earlierAnimations = new WeakSet(allRunningAnimations());
}

/** @type {(element: Element) => boolean} */
const isOnShow = (element) => element.isConnected && isRendered(element) && getComputedStyle(element).opacity !== "0";

/** Remembers messages, in case the timer that we are about to wait for is the one that removes them. */
function noteAnnouncements() {
  refreshConcealed();
  for (const [element, mark] of changedElements) {
    if (!(element instanceof HTMLElement) || !isOnShow(element)) continue;
    const isMessage = nearest(element, ANNOUNCING) || changedElements.size === 1 || (mark === "+" && changedElements.size < 4);
    const text = isMessage && !element.querySelector("input, [role=option]") ? conceal(squash(element.innerText)) : "";
    if (text && text.length < 200 && !/(…|\.\.\.)$/.test(text)) announcements.set(text, element);
  }
}

/**
 * @param {number} limit ms
 * @param {Animation[]} animations
 */
function timerOrAnimationEnd(limit, animations) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timeout);
      timerListeners.delete(done);
      resolve(undefined);
    };
    const timeout = setTimeout(done, limit);
    timerListeners.add(done);
    if (animations.length) Promise.allSettled(animations.map((animation) => animation.finished)).then(done);
  });
}

/** Resolves once the tasks that are queued have run. */
function queuedTasks() {
  return new Promise((resolve) => {
    const timeout = setTimeout(resolve, FRAME_TIMEOUT);
    scheduler.postTask(() => resolve(clearTimeout(timeout)), { priority: "background" });
  });
}

/**
 * Resolves when the page has come to rest, or when the time is up.
 * @param {number} limit ms
 * @param {"fully" | "after input" | "briskly" | "if busy"} manner "After input" is fully, when nothing but the
 *   input has happened. Briskly spends a frame only where something is known to need
 *   one. "If busy" spends nothing at all on a document that has no timer set.
 */
export async function settle(limit, manner) {
  if (manner === "if busy" && !awaitsTimer()) return { waited: false };
  const start = performance.now();
  let animationEnd = Infinity;
  const mayGoWithoutFrame = manner === "briskly" || (hasDrawnItsAnswer() && manner === "after input");
  let needsFrame = !mayGoWithoutFrame || scrollOffset() !== scrollAtRest;
  for (let mutatingFrames = 0; performance.now() < start + limit; needsFrame = true) {
    const [mutations, scrolls] = [mutationCount, scrollCount];
    await (needsFrame ? nextFrame() : queuedTasks());
    const animations = ownAnimations().filter((animation) => timeLeft(animation) <= ACTION_PATIENCE.timer);
    // Animations that start one another could go on for ever.
    if (animations.length) animationEnd = Math.min(animationEnd, performance.now() + ACTION_PATIENCE.timer + 100);
    const awaited = performance.now() < animationEnd ? animations : [];
    if (awaitsTimer() || awaited.length) {
      noteAnnouncements();
      await timerOrAnimationEnd(start + limit - performance.now(), awaited);
      continue;
    }
    const scrolling = scrolls !== scrollCount && performance.now() < start + ACTION_PATIENCE.timer;
    const mutating = mutations !== mutationCount && ++mutatingFrames < (runsOwnLoop() ? 2 : MOST_MUTATING_FRAMES);
    if (!scrolling && !mutating && !awaitsFrame()) break;
  }
  [mutationsAtRest, scrollAtRest] = [mutationCount, scrollOffset()];
  const underWay = timersUnderWay();
  if (watching && ownAnimations().length) underWay.push("an animation");
  // A message that gave way to another in the same place was progress, and the last is in the view.
  const gone = [...announcements].filter(([, element]) => !isOnShow(element) || !element.textContent?.trim());
  const fleeting = gone.slice(0, 3).map(([text]) => shorten(text, 120));
  return { waited: true, tints: watching && manner !== "briskly" && tintedElements().length > 0, underWay, fleeting };
}

export function unwatch() {
  announcements.clear();
  stopTimers();
  watching = false;
}

/**
 * Resolves at the next mutation, or when the time is up.
 * @param {number} limit ms
 */
export function nextMutation(limit) {
  refreshSurvey();
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timeout);
      // Removing a listener while they are being called would skip the next one.
      queueMicrotask(() => mutationListeners.includes(done) && mutationListeners.splice(mutationListeners.indexOf(done), 1));
      nextFrame().then(resolve);
    };
    const timeout = setTimeout(done, limit);
    mutationListeners.push(done);
  });
}

/**
 * Resolves once the load event has fired and the load's late timers have run, or when the time is up.
 * @param {number} limit ms
 */
export async function afterLoad(limit) {
  const after = (/** @type {number} */ delay) => new Promise((resolve) => setTimeout(resolve, delay));
  const loaded = new Promise((resolve) =>
    document.readyState === "complete" ? resolve(undefined) : addEventListener("load", resolve),
  );
  await Promise.race([after(limit), Promise.all([loaded, after(lateWorkDue - performance.now() + 1)])]);
  // A paint is reported once it has been shown, which is a frame later.
  await nextFrame();
  await nextFrame();
}
