// System notifications. Their words are fixed: they show on lock screens and are kept in the system's history.
import { loans, warningMs } from "../protocol.js";

/** @import { State } from "../protocol.js" */

const WORDS = {
  card: { title: "An agent is waiting for you", message: "Open the tabwarden panel to answer." },
  lease: { title: "A lent tab's time is nearly up", message: "Open the tabwarden panel to extend it, or let it end." },
  watch: { title: "A value that you watch has changed", message: "Open the tabwarden panel to see it." },
};

/** @type {Promise<Record<string, string[]>>} What has been told, by kind, so that a restarted worker doesn't repeat it. */
const told = chrome.storage.session.get("told").then((stored) => ({ .../** @type {object} */ (stored.told) }));
/** @type {ReturnType<typeof setTimeout> | undefined} */
let nextWarning;
/** @type {Set<string>} The kinds to take down when the connection ends. */
const showing = new Set();

/**
 * @param {keyof typeof WORDS} kind
 * @param {string[]} subjects
 * @param {boolean} quiet
 */
async function tell(kind, subjects, quiet) {
  const all = await told;
  const before = all[kind] ?? [];
  const fresh = subjects.some((subject) => !before.includes(subject));
  if (fresh || subjects.length !== before.length) {
    all[kind] = subjects;
    chrome.storage.session.set({ told: all });
  }
  if (fresh || quiet || !subjects.length) chrome.notifications.clear(kind);
  if (subjects.length) showing.add(kind);
  if (fresh && !quiet) {
    chrome.notifications.create(kind, { type: "basic", iconUrl: chrome.runtime.getURL("icons/128.png"), ...WORDS[kind] });
  }
}

/**
 * @param {State | null} state
 * @param {boolean} panelOpen
 */
export function notify(state, panelOpen) {
  clearTimeout(nextWarning);
  if (!state) {
    for (const kind of showing) chrome.notifications.clear(kind);
    showing.clear();
    return;
  }
  const cards = state.cards.map(({ id, openedAt }) => `${id} ${openedAt}`);
  tell("card", cards, panelOpen);
  // A panel may stand open all day with nobody looking at it.
  const alerts = state.watches?.alerts.map(({ id }) => id) ?? [];
  tell("watch", alerts, false);

  const now = Date.now();
  const active = loans(state).filter((lease) => lease.state === "active");
  const waits = active.map(({ endsAt }) => endsAt - warningMs(state) - now);
  const ending = active.filter((_, index) => waits[index] <= 0).map(({ id, endsAt }) => `${id} ${endsAt}`);
  tell("lease", ending, false);
  // The socket keeps the worker alive for as long as there are leases, so a timer will do.
  const wait = Math.min(...waits.filter((ms) => ms > 0));
  if (wait < 2 ** 31) nextWarning = setTimeout(() => notify(state, panelOpen), wait);
}

/** @param {string} id */
export function openPanelFrom(id) {
  chrome.notifications.clear(id);
  // Opening a side panel needs the click's gesture, which a callback keeps and a promise loses.
  chrome.windows.getLastFocused({ windowTypes: ["normal"] }, (window) => {
    if (chrome.runtime.lastError || window.id === undefined) return;
    chrome.sidePanel.open({ windowId: window.id }).catch(console.warn);
    chrome.windows.update(window.id, { focused: true });
  });
}
