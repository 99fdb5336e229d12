// The watches as the server last listed them.
import { api } from "../api.js";
import { model, render } from "../model.js";

/**
 * @import { WatchedValue } from "../../protocol.js"
 *
 * @typedef {object} Watch
 * @property {string} id
 * @property {string} name
 * @property {string} url
 * @property {{ selector: string }} element
 * @property {{ offer?: string }} [format]
 * @property {{ kind: string, limit?: number }} condition
 * @property {"watching" | "confirming" | "met" | "failing"} state
 * @property {string} terms
 * @property {WatchedValue} value
 * @property {WatchedValue} [pending]
 * @property {WatchedValue[]} history
 * @property {number} read
 * @property {number} next
 * @property {number} [failures]
 * @property {string} [problem]
 * @property {{ problem?: string }[]} [alerts]
 */

export const shelf = {
  /** @type {Watch[] | undefined} */
  watches: undefined,
  shortestMinutes: 0,
  problem: "",
};

let listed = "";

/** Lists the watches again, if the bus has told of a change since. */
export async function refreshShelf() {
  const { token, state } = model.snapshot;
  const version = `${token} ${state?.watches?.revision}`;
  if (version === listed) return;
  listed = version;
  const { result, error } = await api("GET", "watches");
  if (version !== listed) return;
  Object.assign(shelf, result, { problem: error?.message ?? "" });
  render();
}
