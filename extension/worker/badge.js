// The toolbar button's badge and title: the one sign of a lease that no page can touch.
import { isRecording } from "../protocol.js";

/** @import { Snapshot } from "../protocol.js" */
/** @typedef {{ text: string, title: string, color: string, ink: string }} Look */

const BLUE = { color: "#1f5fbf", ink: "#ffffff" };
const AMBER = { color: "#f5b335", ink: "#1c1400" };
const RED = { color: "#c5221f", ink: "#ffffff" };
const GREY = { color: "#666c75", ink: "#ffffff" };

/** @type {Map<number | undefined, string>} The title that each tab was last given, which tells its whole look. */
const painted = new Map();

/**
 * @param {Snapshot} snapshot
 * @param {number} [tabId]
 * @returns {Look}
 */
function lookOf({ state, tabIds }, tabId) {
  if (!state) return { ...GREY, text: "", title: "tabwarden: not connected" };
  const leases = state.leases.filter(({ tab }) => tabId && tab && tabIds[tab.key] === tabId);
  if (leases.some((lease) => isRecording(state, lease))) return { ...RED, text: "REC", title: "tabwarden: recording this tab" };
  const count = state.cards.length;
  if (count) return { ...BLUE, text: `${count}`, title: `tabwarden: ${count} waiting for your answer` };
  const states = leases.map((lease) => lease.state);
  if (states.includes("active")) return { ...AMBER, text: "ON", title: "tabwarden: this tab is lent to an agent" };
  if (states.includes("paused")) return { ...GREY, text: "OFF", title: "tabwarden: this tab's lease is paused" };
  if (states.length) return { ...GREY, text: "OFF", title: "tabwarden: this tab's lease has expired" };
  return { ...GREY, text: "", title: "tabwarden" };
}

/**
 * A tab's own colour can't be unset, so every tab that was ever lent is given its look outright.
 * @param {Snapshot} snapshot
 * @param {number} [navigatedTab] Chrome forgets a tab's badge when it navigates.
 */
export function paintBadges(snapshot, navigatedTab) {
  if (navigatedTab) painted.delete(navigatedTab);
  for (const tabId of [undefined, ...Object.values(snapshot.tabIds).filter(Boolean)]) {
    const { text, title, color, ink } = lookOf(snapshot, tabId);
    if (painted.get(tabId) === title) continue;
    painted.set(tabId, title);
    // These fail for a tab that has just closed.
    Promise.allSettled([
      chrome.action.setBadgeBackgroundColor({ tabId, color }),
      chrome.action.setBadgeTextColor({ tabId, color: ink }),
      chrome.action.setBadgeText({ tabId, text }),
      chrome.action.setTitle({ tabId, title }),
    ]);
  }
}
