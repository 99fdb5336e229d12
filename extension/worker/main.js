// The service worker: joins the bus to the open panels, the badge, the context menu and the notifications.
import { onAddressChosen } from "../target.js";
import { paintBadges } from "./badge.js";
import { hurry, move, pairByCode, request, run } from "./bus.js";
import { askFrom, offerMenu, takeAsk } from "./menu.js";
import { notify, openPanelFrom } from "./notifications.js";
import { replaceTab, resolveTabs, tabIds } from "./tabs.js";

/** @type {import("../protocol.js").Snapshot} */
const snapshot = { connection: { status: "connecting" }, state: null, tabIds };
/** @type {Map<chrome.runtime.Port, number | undefined>} Each with its window, once it has named that. */
const panels = new Map();

/**
 * @param {chrome.runtime.Port} port
 * @param {object} message
 */
function post(port, message) {
  try {
    port.postMessage(message);
  } catch {
    panels.delete(port);
  }
}

function publish() {
  for (const port of panels.keys()) post(port, { snapshot });
}

function deliverAsks() {
  for (const [port, windowId] of panels) {
    const ask = takeAsk(windowId);
    if (ask) post(port, { ask });
  }
}

/** @param {boolean} changed */
function showTabs(changed) {
  if (changed) publish();
  paintBadges(snapshot);
}

chrome.runtime.onConnect.addListener((port) => {
  // Whoever holds a port can approve.
  if (port.sender?.id !== chrome.runtime.id || port.sender.url !== chrome.runtime.getURL("panel.html")) {
    port.disconnect();
    return;
  }
  panels.set(port, undefined);
  port.onDisconnect.addListener(() => {
    panels.delete(port);
    notify(snapshot.state, panels.size > 0);
  });
  port.onMessage.addListener(async (message) => {
    if ("pair" in message) pairByCode(message.pair);
    else if ("windowId" in message) {
      panels.set(port, message.windowId);
      deliverAsks();
    } else post(port, { id: message.id, reply: await request(message.request) });
  });
  post(port, { snapshot });
  notify(snapshot.state, true);
  hurry();
});

chrome.tabs.onUpdated.addListener((tabId, change) => {
  if (change.status || change.url) paintBadges(snapshot, tabId);
});
chrome.tabs.onRemoved.addListener((tabId) => replaceTab(tabId, 0).then(showTabs));
chrome.tabs.onReplaced.addListener((newId, oldId) => replaceTab(oldId, newId).then(showTabs));
chrome.notifications.onClicked.addListener(openPanelFrom);
chrome.contextMenus.onClicked.addListener((click, tab) => {
  askFrom(click, tab);
  deliverAsks();
});
onAddressChosen(move);

// Chrome ends a worker that has no socket. These start it again, and starting is connecting.
chrome.alarms.onAlarm.addListener(hurry);
chrome.runtime.onStartup.addListener(hurry);
chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });

chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });

run((connection, state, token) => {
  Object.assign(snapshot, { connection, state, token });
  // A framed page has no composer of ours to take an attachment.
  offerMenu(!state?.chat?.frameUrl);
  // Cards go out first; the tabs that they name follow.
  publish();
  resolveTabs(state).then(showTabs);
  notify(state, panels.size > 0);
});
