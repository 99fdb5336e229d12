// Saves one of the server's exports as a file.
import { api } from "./api.js";
import { h } from "./dom.js";

/** Chrome reads the blob some time after the click, and doesn't say when. */
const BLOB_LIFE_MS = 60_000;

/** @param {string} path A route that gives `{file, text}`. */
export async function download(path) {
  const reply = await api("GET", path);
  if (reply.error) return reply;
  // Chrome would add an extension to match any more exact type.
  const href = URL.createObjectURL(new Blob([reply.result.text], { type: "application/octet-stream" }));
  h("a", { href, download: reply.result.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFE_MS);
  return reply;
}
