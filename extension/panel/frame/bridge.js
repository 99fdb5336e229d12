// The panel's side of docs/framing.md: the handshake with a framed page, and a caller for it that lasts only while
// the same document is in the frame and the same tab is in front.
import { api, stream } from "../api.js";
import { leaseOf, model, render, tabAt } from "../model.js";
import { sentence } from "../text.js";

const VERSION = 1;
const RETRY_MS = 1000;
/** With the caller's own stream, this leaves one of the browser's six connections for the rest of the panel. */
const MOST_CALLS = 4;

export class Bridge {
  caller = "";
  problem = "";
  #frame;
  #origin;
  /** @type {MessagePort | undefined} Only the document that said hello has its other end. */
  #port;
  /** @type {AbortController | undefined} Aborting it ends the caller, with its lease, cards and calls. */
  #life;
  /** @type {string | undefined} */
  #token;
  #calls = 0;
  #listening = new AbortController();

  /**
   * @param {HTMLIFrameElement} frame
   * @param {string} origin
   */
  constructor(frame, origin) {
    this.#frame = frame;
    this.#origin = origin;
    const { signal } = this.#listening;
    addEventListener("message", (event) => this.#greet(event), { signal });
    frame.addEventListener("load", () => this.#offer(), { signal });
    chrome.tabs.onActivated.addListener(this.#onActivated);
  }

  get isGreeted() {
    return Boolean(this.#port);
  }

  update() {
    if (this.#token !== model.snapshot.token) this.#renew("connection");
    // A card can lend it a new tab or a popup. The worker may take a moment to find out which tab that is.
    const place = leaseOf(this.caller)?.tab;
    const isKnown = place && (place.id || place.key in model.snapshot.tabIds);
    if (isKnown && tabAt(place) !== model.front) this.#renew("tab");
  }

  close() {
    this.#listening.abort();
    chrome.tabs.onActivated.removeListener(this.#onActivated);
    this.#part();
  }

  #onActivated = (/** @type {{ windowId: number }} */ { windowId }) => {
    if (windowId !== model.windowId) return;
    this.#renew("tab");
    render();
  };

  /** Ends all that the frame's document had. */
  #part() {
    this.#end("document");
    this.#port?.close();
    this.#port = undefined;
  }

  #offer() {
    this.#part();
    this.#frame.contentWindow?.postMessage({ type: "tabwarden:offer", version: VERSION }, this.#origin);
    render();
  }

  /** @param {MessageEvent} event */
  #greet({ source, origin, data }) {
    const page = this.#frame.contentWindow;
    if (!page || source !== page || origin !== this.#origin || data?.type !== "tabwarden:hello") return;
    this.#part();
    this.problem = data.version === VERSION ? "" : `The page doesn’t speak version ${VERSION} of tabwarden’s handshake.`;
    if (!this.problem) {
      const { port1, port2 } = new MessageChannel();
      this.#port = port1;
      port1.onmessage = ({ data }) => this.#call(port1, data);
      page.postMessage({ type: "tabwarden:welcome", version: VERSION }, this.#origin, [port2]);
      this.#renew("document");
    }
    render();
  }

  /** @param {string} reason */
  #end(reason) {
    this.#life?.abort();
    this.#life = undefined;
    if (this.caller) this.#port?.postMessage({ type: "reset", reason });
    this.caller = "";
  }

  /** @param {string} reason */
  async #renew(reason) {
    this.#end(reason);
    this.#token = model.snapshot.token;
    if (!this.#port || !this.#token) return;
    this.#life = new AbortController();
    const { signal } = this.#life;
    const { error } = await stream("POST", "frame", { signal }, (events) => {
      const ready = events.findLast(({ type }) => type === "ready");
      if (!ready) return;
      this.caller = ready.caller;
      this.problem = "";
      this.#port?.postMessage({ type: "ready", tools: ready.tools ?? [] });
      render();
    });
    if (signal.aborted) return;
    this.#end("connection");
    this.problem = sentence(error?.message);
    render();
    setTimeout(() => this.#life || this.#renew("connection"), RETRY_MS);
  }

  /**
   * @param {MessagePort} port
   * @param {any} message
   */
  async #call(port, message) {
    if (message?.type !== "call") return;
    const { text = "", code = "", images } = await this.#run(message.tool, message.arguments ?? {});
    port.postMessage({ type: "result", id: message.id, text, code, images: images ?? [] });
  }

  /**
   * @param {unknown} tool
   * @param {unknown} given
   * @returns {Promise<{ text?: string, code?: string, images?: string[] }>}
   */
  async #run(tool, given) {
    const signal = this.#life?.signal;
    if (!signal || !this.caller) return { code: "reset", text: "reset: wait for the next ready message." };
    if (this.#calls >= MOST_CALLS) return { code: "busy", text: `busy: ${MOST_CALLS} calls are under way.` };
    if (typeof tool !== "string" || !isJsonObject(given)) {
      return { code: "bad_input", text: "bad_input: a call has a tool's name, and arguments that are a JSON object." };
    }
    this.#calls++;
    const { result, error } = await api("POST", `frame/${encodeURIComponent(this.caller)}`, {
      body: { tool, arguments: given },
      signal,
    });
    this.#calls--;
    if (signal.aborted) return { code: "reset", text: "reset: the call was ended, and may or may not have acted." };
    return error ? { code: "refused", text: `refused: ${error.message}` } : result;
  }
}

/**
 * A message can hold cycles and big integers, which JSON can't.
 * @param {unknown} value
 */
function isJsonObject(value) {
  try {
    return JSON.stringify(value).startsWith("{");
  } catch {
    return false;
  }
}
