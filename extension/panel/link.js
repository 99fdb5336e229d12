// The panel's line to the worker, which holds the socket.
import { failure } from "../protocol.js";
import { model, render } from "./model.js";

/** @import { Reply, Request } from "../protocol.js" */

/** @type {chrome.runtime.Port | undefined} */
let port;
/** @type {Map<number, (reply: Reply) => void>} */
const waiting = new Map();
let lastId = 0;

export function connect() {
  port = chrome.runtime.connect();
  port.onMessage.addListener(({ snapshot, id, reply }) => {
    if (snapshot) {
      model.snapshot = snapshot;
      render();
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
    setTimeout(connect, 100);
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
 * The only time that the server hears of a tab. The URL is the one that was drawn, and not the tab's newest, so that
 * the server refuses if the tab has moved on since the person looked.
 * @param {string} caller
 * @param {import("./model.js").Tab | undefined} shown
 */
export async function lend(caller, shown) {
  const now = shown && (await chrome.tabs.get(shown.id).catch(() => undefined));
  if (!shown || !now) return failure("That tab has been closed.");
  return request({ type: "lend", caller, tab: { id: shown.id, windowId: now.windowId, index: now.index, url: shown.url } });
}
