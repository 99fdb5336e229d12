// The projects that the server keeps, and the nameless patterns that it has learned from them.
import { api } from "../api.js";
import { render } from "../model.js";
import { sentence } from "../text.js";

/**
 * @typedef {{ file: string, date: string }} Version
 * @typedef {{ id: string, kind: string, title: string, source: string, versions: Version[] }} Clip
 * @typedef {{ name: string, clips: Clip[], problems: string[] }} Project
 */

export const shelf = {
  /** @type {Project[] | undefined} */
  projects: undefined,
  folder: "",
  problem: "",
  /** @type {import("./match.js").Patterns | undefined} */
  patterns: undefined,
};

let latestShelf = 0;
let latestPatterns = 0;

export async function loadShelf() {
  const mine = ++latestShelf;
  const { result, error } = await api("GET", "clips");
  if (mine !== latestShelf) return;
  Object.assign(shelf, result, { problem: sentence(error?.message) });
  render();
}

/** Never called because a tab has changed: even the timing of a request would tell of browsing. */
export async function loadPatterns() {
  const mine = ++latestPatterns;
  const { result } = await api("GET", "hints");
  if (mine !== latestPatterns) return;
  shelf.patterns = result;
  render();
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function changeShelf(method, path, body) {
  const reply = await api(method, path, { body });
  await Promise.all([loadShelf(), loadPatterns()]);
  return reply;
}

/**
 * @param {string} path
 * @param {Record<string, string>} parameters
 */
export function withQuery(path, parameters) {
  return `${path}?${new URLSearchParams(parameters)}`;
}
