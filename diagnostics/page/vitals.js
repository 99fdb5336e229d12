// Measures the document as the web-vitals library does, and keeps what explains each figure.
import { brief, isObserved } from "./events.js";

const MOST_ENTRIES = 500;

/** @type {Map<string, any[]>} */
const entriesByType = new Map();
/** @type {(() => void)[]} */
const flushes = [];

for (const type of isObserved && window === top
  ? ["largest-contentful-paint", "layout-shift", "event", "first-input", "long-animation-frame"]
  : []) {
  /** @type {any[]} */
  const entries = [];
  entriesByType.set(type, entries);
  const keep = (/** @type {PerformanceEntry[]} */ found) => {
    entries.push(...found.filter((entry) => type !== "event" || /** @type {any} */ (entry).interactionId));
    if (entries.length > MOST_ENTRIES) entries.splice(0, entries.length - MOST_ENTRIES);
  };
  const performanceObserver = new PerformanceObserver((list) => keep(list.getEntries()));
  performanceObserver.observe(/** @type {PerformanceObserverInit} */ ({ type, buffered: true, durationThreshold: 16 }));
  flushes.push(() => keep(performanceObserver.takeRecords()));
}

/** @type {(type: string) => any[]} */
const entriesOf = (type) => entriesByType.get(type) ?? [];

/** The worst burst of shifts: each within a second of the last, and all within five. */
function worstShifts() {
  /** @type {any[]} */
  let burst = [];
  let worst = burst;
  const sum = (/** @type {any[]} */ shifts) => shifts.reduce((total, { value }) => total + value, 0);
  for (const shift of entriesOf("layout-shift").filter(({ hadRecentInput }) => !hadRecentInput)) {
    const continues =
      burst.length && shift.startTime - burst.at(-1).startTime < 1000 && shift.startTime - burst[0].startTime < 5000;
    burst = continues ? [...burst, shift] : [shift];
    if (sum(burst) > sum(worst)) worst = burst;
  }
  const moved = worst
    .toSorted((a, b) => b.value - a.value)
    .flatMap(({ sources }) => sources.map((/** @type {any} */ { node }) => brief(node)));
  return { cls: sum(worst), shifted: [...new Set(moved)].filter(Boolean).slice(0, 3) };
}

/** The slowest interaction, leaving out one for each fifty. */
function slowInteraction() {
  /** @type {Map<number, any>} */
  const slowest = new Map();
  for (const entry of [...entriesOf("first-input"), ...entriesOf("event")]) {
    if (entry.duration >= (slowest.get(entry.interactionId)?.duration ?? 0)) slowest.set(entry.interactionId, entry);
  }
  const ranked = [...slowest.values()].sort((a, b) => b.duration - a.duration);
  const count = /** @type {any} */ (performance).interactionCount ?? ranked.length;
  const entry = ranked[Math.min(ranked.length - 1, Math.floor(count / 50))];
  const target = entry && entriesOf("event").find((other) => other.interactionId === entry.interactionId && other.target)?.target;
  return entry ? { inp_ms: entry.duration, inp_target: `${entry.name} ${brief(target ?? entry.target)}`.trim() } : {};
}

export function vitals() {
  for (const flush of flushes) flush();
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const largest = entriesOf("largest-contentful-paint").at(-1);
  const scripts = entriesOf("long-animation-frame").flatMap((frame) => frame.scripts);
  const rounded = (/** @type {number | undefined} */ ms) => ms && Math.round(ms * 10) / 10;
  // Our own work has no URL, and isn't the page's fault.
  const long = scripts.filter(({ duration, pauseDuration, sourceURL }) => duration - pauseDuration >= 50 && sourceURL);
  return {
    ttfb_ms: rounded(navigation?.responseStart),
    fcp_ms: rounded(performance.getEntriesByName("first-contentful-paint")[0]?.startTime),
    lcp_ms: rounded(largest?.startTime),
    lcp_element: largest && brief(largest.element),
    load_ms: rounded(navigation?.loadEventEnd || undefined),
    ...worstShifts(),
    ...slowInteraction(),
    long_tasks: long
      .sort((a, b) => b.duration - a.duration)
      .slice(0, 5)
      .map((script) => ({
        ms: script.duration - script.pauseDuration,
        url: script.sourceURL,
        function: script.sourceFunctionName,
        trigger: script.invokerType,
      })),
  };
}
