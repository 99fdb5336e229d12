// The shapes that docs/api.md defines, and those that the worker and the panel exchange.

/**
 * @typedef {{ key: string, id: number, windowId: number, index: number }} TabPlace
 * @typedef {{ id: string, name: string, credential: string }} Caller
 * @typedef {{ time: number, kind: string, event: string, caller?: string, origin?: string, detail?: string }} Entry
 * @typedef {{ name: string, on: boolean }} Capability
 *
 * @typedef {object} Lease
 * @property {string} id
 * @property {string} caller
 * @property {string} origin
 * @property {"active" | "paused" | "expired"} state
 * @property {string} [reason]
 * @property {number} endsAt
 * @property {"every" | "consequential" | "never"} approve
 * @property {TabPlace | null} tab
 *
 * @typedef {object} Step
 * @property {string} action
 * @property {string} [element]
 * @property {string} [to]
 * @property {string} [text]
 * @property {string} [link]
 * @property {boolean} [ordinary]
 * @property {boolean} [later]
 *
 * @typedef {object} Card
 * @property {string} id
 * @property {"change" | "open" | "file" | "learn" | "request" | "resume" | "popup"} kind
 * @property {string} caller
 * @property {string} [origin]
 * @property {number} openedAt
 * @property {TabPlace | null} [tab]
 * @property {string} [reason]
 * @property {string} [url]
 * @property {boolean} [offersOrdinary]
 * @property {string} [picture]
 * @property {Step[] | null} [steps]
 *
 * @typedef {{ time: number, text: string, number?: number }} WatchedValue
 * @typedef {{ id: string, watch: string, name: string, url: string, condition: string, value: WatchedValue, previous: WatchedValue }} WatchAlert
 *
 * @typedef {object} State
 * @property {string} version
 * @property {{ name: string, access: boolean, blockedBy?: string }} browser
 * @property {{ connected: boolean, problem?: string }} chrome
 * @property {{ frameUrl?: string, canTranscribe?: boolean }} [chat]
 * @property {{ revision: number, checking: string, alerts: WatchAlert[] }} [watches]
 * @property {number} leaseMs
 * @property {Caller[]} callers
 * @property {Lease[]} leases
 * @property {Card[]} cards
 * @property {Capability[]} capabilities
 * @property {Entry[]} activity
 *
 * @typedef {{ type: string, [field: string]: unknown }} Request
 * @typedef {{ result?: any, error?: { code: string, message: string } }} Reply
 *
 * @typedef {object} Connection
 * @property {"connecting" | "offline" | "unpaired" | "confirm" | "impostor" | "revoked" | "ready"} status
 * @property {string} [address] The `host:port` that was dialled.
 * @property {string} [code] For `tabwarden pair`.
 * @property {string} [problem] Why the last pairing failed.
 *
 * @typedef {object} Snapshot All that the worker tells a panel.
 * @property {Connection} connection
 * @property {State | null} state
 * @property {Record<string, number>} tabIds By tab key; 0 for a tab that is gone.
 * @property {string} [token] For the HTTP routes, while the socket is open.
 *
 * @typedef {object} Ask What the person chose in a page's context menu.
 * @property {"page" | "selection" | "image" | "screenshot" | "pdf"} kind
 * @property {{ id: number, url: string, title: string }} tab
 * @property {string} [url] Of the image or the PDF.
 */

/**
 * How long before its end a lease counts as ending soon.
 * @param {State} state
 */
export function warningMs(state) {
  return Math.min(120_000, state.leaseMs / 5);
}

/**
 * Whether a lease is teach mode's, which watches the person and lends nothing to an agent.
 * @param {State} state
 * @param {Lease} lease
 */
export function isRecording(state, lease) {
  return state.callers.some(({ id, credential }) => id === lease.caller && credential === "teach mode");
}

/**
 * The leases under which something can act.
 * @param {State} state
 */
export function loans(state) {
  return state.leases.filter((lease) => !isRecording(state, lease));
}

/**
 * @param {string} message
 * @returns {Reply}
 */
export function failure(message) {
  return { error: { code: "extension", message } };
}
