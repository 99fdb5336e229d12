// The one decision that the panel makes itself, so that what the person browses never leaves it.
// internal/clip/address.go spells pages and places in the same way.
import { originOf } from "../text.js";

/**
 * @typedef {{ salt: string, trackers: string[], projects: { id: string, learned: string[], rejected: string[] }[] }} Patterns
 * @typedef {{ id: string, isKnown: boolean }} Match isKnown says that this very page was clipped or confirmed.
 */

/** @param {string} text */
async function digest(text) {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)), 0, 8);
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * The page, and then each place that holds it, from the nearest outwards.
 * @param {URL} url
 * @param {string[]} trackers
 */
function spellings(url, trackers) {
  const isTracker = (/** @type {string} */ name) =>
    trackers.some((tracker) => (tracker.endsWith("_") ? name.startsWith(tracker) : name === tracker));
  const pairs = url.search.slice(1).split("&");
  const query = pairs.filter((pair) => pair && !isTracker(pair.toLowerCase().split("=")[0])).sort();
  const rest = (query.length ? `?${query.join("&")}` : "") + (/^#(?!:~:).*[/!=]/.test(url.hash) ? url.hash : "");
  const segments = url.pathname.split("/").filter(Boolean);
  const under = (/** @type {number} */ depth) => `${url.host.replace(/^www\./, "")}/${segments.slice(0, depth).join("/")}`;
  const places = Array.from({ length: segments.length + 1 }, (_, up) => `place ${under(segments.length - up)}`);
  return [`page ${under(segments.length)}${rest}`, ...places];
}

/**
 * The project that lies nearest to a page. Within a project too the nearest word counts, be it a rejection.
 * @param {string} url
 * @param {Patterns} patterns
 * @returns {Promise<Match | undefined>}
 */
export async function matchOf(url, { salt, trackers, projects }) {
  if (!originOf(url) || !projects.length) return undefined;
  const digests = await Promise.all(spellings(new URL(url), trackers).map(async (each) => digest(salt + (await digest(each)))));
  let candidates = projects;
  for (const [distance, wanted] of digests.entries()) {
    candidates = candidates.filter(({ rejected }) => !rejected.includes(wanted));
    const found = candidates.find(({ learned }) => learned.includes(wanted));
    if (found) return { id: found.id, isKnown: distance === 0 };
  }
  return undefined;
}
