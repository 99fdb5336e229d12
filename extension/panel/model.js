// All that the panel shows: the worker's latest snapshot, and this browser's tabs, which never leave the extension.

/** @import { Snapshot, TabPlace } from "../protocol.js" */
/** @typedef {{ id: number, url: string, title: string }} Tab */

export const model = {
  /** @type {Snapshot} */
  snapshot: { connection: { status: "connecting" }, state: null, tabIds: {} },
  /** @type {Map<number, Tab>} */
  tabs: new Map(),
  /** @type {Tab | undefined} The active tab of the panel's own window. */
  front: undefined,
  windowId: 0,
};

let renderer = () => {};

/** @param {() => void} draw */
export function setRenderer(draw) {
  renderer = draw;
}

/** Every change to the page goes through here, at once, so that controls that it moves are noticed. */
export function render() {
  renderer();
}

/** @param {TabPlace | null | undefined} place */
export function tabAt(place) {
  return place ? model.tabs.get(place.id || model.snapshot.tabIds[place.key]) : undefined;
}

/** @param {string} id */
export function callerOf(id) {
  return model.snapshot.state?.callers.find((caller) => caller.id === id);
}

/** The callers that the panel itself makes, by the credential that the server gives them. */
const OWN_CALLERS = new Map([
  ["side panel", "The panel’s chat"],
  ["framed page", "The framed chat page"],
  ["teach mode", "Your recording"],
  ["panel replay", "The routine that you started"],
]);

/**
 * What to call one of the panel's own callers. Nothing for any other.
 * @param {string} id
 */
export function ownCallerName(id) {
  return OWN_CALLERS.get(callerOf(id)?.credential ?? "") ?? "";
}

/** @param {string} id */
export function isFramedCaller(id) {
  return callerOf(id)?.credential === "framed page";
}

/** @param {string} callerId */
export function leaseOf(callerId) {
  return model.snapshot.state?.leases.find((lease) => lease.caller === callerId);
}

export async function watchTabs() {
  const { id: windowId } = await chrome.windows.getCurrent();
  model.windowId = windowId ?? 0;
  const refresh = async () => {
    const tabs = await chrome.tabs.query({});
    model.tabs = new Map(tabs.map(({ id = 0, url = "", title = "" }) => [id, { id, url, title }]));
    model.front = model.tabs.get(tabs.find((tab) => tab.active && tab.windowId === windowId)?.id ?? 0);
    render();
  };
  const { onActivated, onAttached, onCreated, onRemoved, onReplaced, onUpdated } = chrome.tabs;
  for (const event of [onActivated, onAttached, onCreated, onRemoved, onReplaced]) event.addListener(refresh);
  onUpdated.addListener((_, change) => {
    if (change.url || change.title || change.status) refresh();
  });
  await refresh();
}
