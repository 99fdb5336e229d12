// Follows the timers and animation frames that an action sets going, from the hook's reports.
// Each gets a twin in this world, set just before it, which tells when it has run.

/**
 * How long an action, or a page load, is worth waiting for, in ms.
 * @typedef {{timer: number, chain: number}} Patience
 * @typedef {{due: number, signature: string, delay: number, awaited: boolean, cancel: () => void}} Timer
 */

/** @type {Patience} */
export const ACTION_PATIENCE = { timer: 1500, chain: 1000 };
/** @type {Patience} */
const LOAD_PATIENCE = { timer: 600, chain: 200 };
const LONGEST_MENTIONED = 10_000;
const LONGEST_LATE = 3000;
const LONGEST_WATCH = 45_000;
const MOST_SIGNATURES = 500;

/** @type {Patience | undefined} Unset between actions. */
let patience = LOAD_PATIENCE;
let watchEnd = LONGEST_WATCH;
/** @type {Map<number, Timer>} By the page's timer id, or minus our frame request's id. */
const timers = new Map();
/** @type {Map<string, number>} When each kind of timer that has since run was first set in this action. */
const chainStarts = new Map();
/** @type {Map<string, number>} Kinds of timer that the page runs by itself, and until when we assume so. */
const ownLoops = new Map();
/** @type {Set<string>} Chains that have outlasted an action before, such as a dialog's focus check. */
const endless = new Set();
/** When the last timer is due that the load set and settling didn't wait for. */
export let lateWorkDue = 0;
let abandonedChain = false;
/** @type {Event | undefined} */
let lastInput;

/** @type {Set<() => void>} */
export const timerListeners = new Set();

/**
 * @param {string} signature
 * @param {number} delay
 */
function noteOwnLoop(signature, delay) {
  if (ownLoops.size > MOST_SIGNATURES) ownLoops.clear();
  ownLoops.set(signature, performance.now() + 2 * delay + 1000);
}

/**
 * Whether a repeat of a timer still fits the time that we give to chains, which may never end.
 * @param {string} signature
 * @param {number} delay
 */
function chainMayGoOn(signature, delay) {
  const start = chainStarts.get(signature);
  if (start === undefined) return true;
  if (!endless.has(signature) && performance.now() + delay - start <= (patience?.chain ?? 0)) return true;
  abandonedChain = true;
  if (patience === ACTION_PATIENCE && endless.size < MOST_SIGNATURES) endless.add(signature);
  noteOwnLoop(signature, delay);
  return false;
}

/** @param {number} id */
function dropTimer(id) {
  timers.get(id)?.cancel();
  if (timers.delete(id)) for (const listener of timerListeners) listener();
}

/**
 * @param {string} name
 * @param {number} delay
 * @param {string} source
 */
function timerSet(name, delay, source) {
  const signature = `${name} ${delay} ${source}`;
  const now = performance.now();
  const byInput = !!lastInput?.eventPhase;
  if (now > watchEnd) stopTimers();
  if (!patience || (!byInput && (ownLoops.get(signature) ?? 0) > now)) {
    if (!byInput) noteOwnLoop(signature, delay);
    return;
  }
  if (delay > LONGEST_MENTIONED || (!byInput && !chainMayGoOn(signature, delay))) return;

  const repeats = name === "setInterval";
  const ran = () => {
    if (!chainStarts.has(signature)) chainStarts.set(signature, now);
    if (!repeats || !chainMayGoOn(signature, delay)) dropTimer(id);
  };
  const isFrameRequest = name === "requestAnimationFrame";
  const twin = isFrameRequest ? requestAnimationFrame(ran) : (repeats ? setInterval : setTimeout)(ran, delay);
  // All worlds of a document draw timer ids from one counter, so the page's timer gets the next one.
  const id = isFrameRequest ? -twin : twin + 1;
  const cancel = () => (isFrameRequest ? cancelAnimationFrame(twin) : clearTimeout(twin));
  const awaited = delay <= (repeats ? patience.chain : patience.timer);
  timers.set(id, { due: now + delay, signature, delay, awaited, cancel });
}

/** @param {Event} event */
function onReport(event) {
  const [, name, number, source] = /^(\w+) (\S*) (.*)$/s.exec(/** @type {CustomEvent} */ (event).detail) ?? [];
  if (name?.startsWith("clear")) dropTimer(Number(number));
  else if (name) timerSet(name, Math.max(0, Number(number) || 0), source);
}

/** @param {Event} event */
function onInput(event) {
  lastInput = event;
}

/** Adds the listeners, again if document.open() removed them. */
export function listenForTimers() {
  addEventListener(CHANNEL, onReport);
  for (const type of "pointerdown mousedown mouseup click keydown keyup input change submit".split(" ")) {
    addEventListener(type, onInput, { capture: true, passive: true });
  }
}

/**
 * Starts following what an action sets going.
 * @param {boolean} keepsEarlier
 */
export function startTimers(keepsEarlier) {
  if (!keepsEarlier) stopTimers();
  chainStarts.clear();
  patience = ACTION_PATIENCE;
  watchEnd = performance.now() + LONGEST_WATCH;
}

/** Stops following. Whatever is still set counts as the page's own from now on. */
export function stopTimers() {
  for (const [id, { signature, delay, due }] of timers) {
    if (patience === LOAD_PATIENCE && delay <= LONGEST_LATE && signature.startsWith("setTimeout"))
      lateWorkDue = Math.max(lateWorkDue, due);
    noteOwnLoop(signature, delay);
    dropTimer(id);
  }
  chainStarts.clear();
  abandonedChain = false;
  patience = undefined;
}

/** Whether a timer (as opposed to a frame request) that is worth waiting for has yet to run. */
export const awaitsTimer = () => [...timers].some(([id, timer]) => id > 0 && timer.awaited);

export const awaitsFrame = () => [...timers.keys()].some((id) => id < 0);

/** Whether the page is running a loop of its own, and so may never hold still. */
export const runsOwnLoop = () => [...ownLoops.values()].some((until) => until > performance.now());

/** What was left running, in words. */
export function timersUnderWay() {
  const left = [];
  if (abandonedChain) left.push("a repeating timer or script animation");
  const soonest = Math.min(...[...timers.values()].map((timer) => timer.due)) - performance.now();
  if (soonest < Infinity) left.push(`a timer due in ${Math.max(0.1, soonest / 1000).toFixed(1)} s`);
  return left;
}

listenForTimers();
