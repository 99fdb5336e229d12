// Which of Chrome's tabs each of the server's tab keys stands for. A place in the tab strip soon goes out of date, so
// each key is looked up once, and the answer outlives the worker.

/** @import { State } from "../protocol.js" */

/** @type {Record<string, number>} By key; 0 for a tab that is gone. */
export const tabIds = {};
/** @type {Set<string>} */
const lookedUp = new Set();

const loaded = chrome.storage.session.get("tabIds").then((stored) => Object.assign(tabIds, stored.tabIds));
const save = () => chrome.storage.session.set({ tabIds });

/**
 * @param {State | null} state
 * @returns {Promise<boolean>} Whether anything is new.
 */
export async function resolveTabs(state) {
  await loaded;
  let changed = false;
  const lookups = [...(state?.leases ?? []), ...(state?.cards ?? [])].map(async ({ tab }) => {
    if (!tab) return;
    const { key, id, windowId, index } = tab;
    if (id ? tabIds[key] === id || lookedUp.has(`${key} ${id}`) : key in tabIds || lookedUp.has(key)) return;
    lookedUp.add(id ? `${key} ${id}` : key);
    const found = id || (await chrome.tabs.query({ windowId, index }).catch(() => []))[0]?.id || 0;
    if (id || !(key in tabIds)) tabIds[key] = found;
    changed = true;
  });
  await Promise.all(lookups);
  if (changed) save();
  return changed;
}

/**
 * @param {number} oldId
 * @param {number} newId 0 if the tab was closed.
 * @returns {Promise<boolean>} Whether it was one of the server's tabs.
 */
export async function replaceTab(oldId, newId) {
  await loaded;
  const keys = Object.keys(tabIds).filter((key) => tabIds[key] === oldId);
  for (const key of keys) tabIds[key] = newId;
  if (keys.length) save();
  return keys.length > 0;
}
