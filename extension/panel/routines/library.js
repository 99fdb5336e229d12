// The routines, playbooks and notes that the server keeps.
import { api } from "../api.js";
import { render } from "../model.js";
import { sentence } from "../text.js";

/**
 * @typedef {{ name: string, about: string }} Parameter
 *
 * @typedef {object} Item
 * @property {string} id
 * @property {"routine" | "playbook" | "note"} kind
 * @property {string} origin
 * @property {string} name
 * @property {string[] | null} lines
 * @property {Parameter[] | null} [parameters]
 */

export const library = {
  /** @type {Item[] | undefined} */
  items: undefined,
  problem: "",
};

let latest = 0;

export async function loadLibrary() {
  const mine = ++latest;
  const { result, error } = await api("GET", "routines");
  if (mine !== latest) return;
  if (result) library.items = result.items ?? [];
  library.problem = sentence(error?.message);
  render();
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function changeLibrary(method, path, body) {
  const reply = await api(method, path, { body });
  await loadLibrary();
  return reply;
}

/** @param {Item} item */
export function pathOf({ id }) {
  return `routines/${encodeURIComponent(id)}`;
}

/** @param {string} origin */
export function noteFor(origin) {
  return library.items?.find((item) => item.kind === "note" && item.origin === origin)?.lines?.join("\n") ?? "";
}
