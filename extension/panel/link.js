// The panel's line to the worker, which holds the socket.
import { failure } from "../protocol.js";
import { model, render } from "./model.js";

/** @import { Ask, Reply, Request } from "../protocol.js" */

/** @type {chrome.runtime.Port | undefined} */
let port;
/** @type {Map<number, (reply: Reply) => void>} */
const waiting = new Map();
let lastId = 0;

/** @param {(ask: Ask) => void} onAsk Told of what the person chooses in the context menu of this window's pages. */
export function connect(onAsk) {
  port = chrome.runtime.connect();
  chrome.windows.getCurrent().then(({ id }) => port?.postMessage({ windowId: id }));
  port.onMessage.addListener(({ snapshot, ask, id, reply }) => {
    if (snapshot) {
      model.snapshot = snapshot;
      render();
    } else if (ask) {
      onAsk(ask);
    } else {
      waiting.get(id)?.(reply);
      waiting.delete(id);
    }
  });
  port.onDisconnect.addListener(() => {
    // Chrome logs an error that nobody has read. Connecting again starts a new worker.
    void chrome.runtime.lastError;
    port = undefined;
    for (const settle of waiting.values()) settle(failure("The extension restarted before tabwarden answered."));
    waiting.clear();
    model.snapshot = { connection: { status: "connecting" }, state: null, tabIds: {} };
    render();
    setTimeout(connect, 100, onAsk);
  });
}

/**
 * @param {Request} message
 * @returns {Promise<Reply>}
 */
export function request(message) {
  return new Promise((resolve) => {
    if (!port) return resolve(failure("Not connected to tabwarden."));
    waiting.set(++lastId, resolve);
    port.postMessage({ id: lastId, request: message });
  });
}

/** @param {boolean} wanted Whether to start pairing by code, or to cancel it. */
export function pairByCode(wanted) {
  port?.postMessage({ pair: wanted });
}

/**
 * The only way that the server hears of a tab. The URL is the one that was drawn, and not the tab's newest, so that
 * the server refuses if the tab has moved on since the person looked.
 * @param {import("./model.js").Tab | undefined} shown
 */
export async function placeOf(shown) {
  const now = shown && (await chrome.tabs.get(shown.id).catch(() => undefined));
  return shown && now && { id: shown.id, windowId: now.windowId, index: now.index, url: shown.url };
}

export const TAB_CLOSED = failure("That tab has been closed.");

/**
 * @param {string} caller
 * @param {import("./model.js").Tab | undefined} shown
 */
export async function lend(caller, shown) {
  const tab = await placeOf(shown);
  return tab ? request({ type: "lend", caller, tab }) : TAB_CLOSED;
}
