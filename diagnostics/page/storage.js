// The names in storage, which are shown, and its values, which are kept out of results.
import { looking } from "../../a11y/page/probe.js";
import { isObserved } from "./events.js";

/** @param {"localStorage" | "sessionStorage"} name */
function stored(name) {
  try {
    return Object.keys(window[name]).map((key) => [key, window[name].getItem(key) ?? ""]);
  } catch {
    // A sandboxed document has none.
    return [];
  }
}

/** The values in storage, and the strings inside those that are JSON, for the Go side to keep out of results. */
export function valuesToHide() {
  const values = [...stored("localStorage"), ...stored("sessionStorage")]
    .map(([, value]) => value)
    .filter((value) => value.length < 20_000);
  const inner = values.flatMap((value) => [...value.matchAll(/"((?=[^"]*\d)[\w.~+/=-]{12,})"/g)].map(([, token]) => token));
  return [...values, ...inner].slice(0, 300);
}

function signalCookies() {
  signal(JSON.stringify({ kind: "cookies" }));
}

export function storedValues() {
  // Only a secure context has a cookie store.
  const isWatched = isObserved && isSecureContext && origin !== "null";
  if (isWatched) /** @type {any} */ (window).cookieStore.addEventListener("change", signalCookies);
  return looking(() => ({ values: valuesToHide(), isWatched }));
}

function signalValues() {
  if (!isObserved) return;
  const cookies = origin === "null" ? [] : document.cookie.split("; ").map((pair) => pair.slice(pair.indexOf("=") + 1));
  const values = [...valuesToHide(), ...cookies].filter(Boolean);
  if (values.length) signal(JSON.stringify({ kind: "values", values }));
}

// What the document logged outlives it, and then its storage can't be asked. A signal at pagehide comes too late.
/** @type {any} */ (window).navigation?.addEventListener("navigate", signalValues);
addEventListener("blur", signalValues);

export async function storageNames() {
  const sized = (/** @type {string[][]} */ pairs) =>
    pairs.map(([key, value]) => `${JSON.stringify(key)} (${value.length} characters)`);
  const orNone = (/** @type {() => Promise<any[]>} */ list) => Promise.try(list).catch(() => []);
  return {
    localStorage: sized(stored("localStorage")),
    sessionStorage: sized(stored("sessionStorage")),
    indexedDB: (await orNone(() => indexedDB.databases())).map(({ name }) => JSON.stringify(name)),
    cacheStorage: (await orNone(() => caches.keys())).map((name) => JSON.stringify(name)),
  };
}
