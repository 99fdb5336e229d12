// The server's HTTP routes, called with the token of the open socket. Failures come back as replies, as the bus's do.
import { failure } from "../protocol.js";
import { model } from "./model.js";

/** @import { Reply } from "../protocol.js" */
/** @typedef {{ body?: object, signal?: AbortSignal }} Options */

/**
 * A refusal's code is its HTTP status.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @param {(response: Response) => Promise<unknown>} read
 * @returns {Promise<Reply>}
 */
async function exchange(method, path, { body, signal }, read) {
  const { connection, token } = model.snapshot;
  if (!token) return failure("Not connected to tabwarden.");
  const headers = new Headers({ Authorization: `Bearer ${token}` });
  if (body) headers.set("Content-Type", body instanceof Blob ? body.type : "application/json");
  try {
    const response = await fetch(`http://${connection.address}/api/${path}`, {
      method,
      headers,
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal,
      credentials: "omit",
      redirect: "error",
    });
    if (response.ok) return { result: await read(response) };
    const refusal = await response.json().catch(() => ({}));
    return { error: { code: `${response.status}`, message: refusal.error || `tabwarden answered ${response.status}.` } };
  } catch {
    return failure("The connection to tabwarden ended before it answered.");
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export function api(method, path, options = {}) {
  return exchange(method, path, options, async (response) => JSON.parse((await response.text()) || "{}"));
}

/**
 * Reads server-sent events until they end. Those that arrive together are handed over together, to be drawn once.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @param {(events: any[]) => void} onEvents
 */
export function stream(method, path, options, onEvents) {
  return exchange(method, path, options, async (response) => {
    let unfinished = "";
    for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const lines = (unfinished + piece).split("\n");
      unfinished = lines.pop() ?? "";
      const events = lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
      if (events.length && !options.signal?.aborted) onEvents(events);
    }
  });
}
