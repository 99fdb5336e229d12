// One conversation: its session on the server, the entries that are loaded, and the turn that is running.
import { api, stream } from "../api.js";
import { lend, TAB_CLOSED } from "../link.js";
import { callerOf, render } from "../model.js";
import { sentence } from "../text.js";
import { attachmentsOf, Tray } from "./tray.js";

/** @import { Reply } from "../../protocol.js" */
/** @import { Block, Entry, TurnEvent } from "./shapes.js" */

const RETRY_MS = 1000;

export class Chat {
  /** Empty until the person writes or lends. */
  id = "";
  caller = "";
  /** @type {Entry[]} */
  entries = [];
  earlier = 0;
  /** @type {Block[]} The answer so far. */
  draft = [];
  waiting = "";
  /** Goes up whenever the entries change, so that drawing can tell at no cost that they haven't. */
  revision = 0;
  /** A question is on its way, and may yet be refused. */
  sending = false;
  running = false;
  loading = false;
  /** What is in the composer. */
  text = "";
  problem = "";
  tray = new Tray((problem) => {
    this.problem = sentence(problem);
  });
  /** The connection's token while this chat is on show. */
  #token = "";
  #line = new AbortController();
  /** @type {Promise<Reply> | undefined} */
  #preparing;

  /** @param {string} [id] Of a stored session. */
  constructor(id = "") {
    this.id = id;
    this.loading = Boolean(id);
  }

  get busy() {
    return this.sending || this.running;
  }

  /** Whether a question has been asked in it. */
  get begun() {
    return this.loading || this.entries.length > 0;
  }

  get #path() {
    return `sessions/${encodeURIComponent(this.id)}`;
  }

  /**
   * Browsers allow six connections to a server, so only the chat on show follows its turn.
   * @param {string} token Nothing while the chat is out of sight or there is no connection.
   */
  watch(token) {
    if (token === this.#token) return;
    this.#token = token;
    if (!token) this.tray.stopPicking();
    if (this.sending) return;
    this.#line.abort();
    if (token && this.id) this.#follow();
  }

  /** Makes the session while the first question is written, which also has Chrome ask ahead whether it may post a turn. */
  prepare() {
    if (!this.id) this.#preparing ??= this.#inSession(() => stream("GET", `${this.#path}/turn`, {}, () => {}));
  }

  /** @param {import("./tray.js").Chip[]} chips As they were drawn. */
  async send(chips) {
    const { text } = this;
    const signal = this.#newLine();
    this.sending = true;
    this.problem = "";
    render();
    const attachments = await attachmentsOf(chips);
    const ask = () =>
      stream("POST", `${this.#path}/turn`, { body: { text: text.trim(), attachments }, signal }, (events) => {
        if (this.sending) this.#accept(text, chips);
        this.#take(events);
      });
    const { error } = attachments ? await this.#inSession(ask) : TAB_CLOSED;
    const wasRefused = this.#line.signal === signal && this.sending;
    if (wasRefused) {
      this.sending = false;
      if (!signal.aborted) this.problem = sentence(error?.message ?? "The question wasn’t taken");
      render();
    }
    // A stream that broke, or a turn that another window began, leaves more to see.
    if (this.#line.signal === signal && this.#token && this.id && (wasRefused || this.running)) this.#follow();
  }

  async stop() {
    if (this.sending) this.#line.abort();
    const { error } = this.id ? await api("DELETE", `${this.#path}/turn`) : {};
    if (error) this.problem = sentence(error.message);
    render();
  }

  /** @param {import("../model.js").Tab | undefined} tab */
  async lend(tab) {
    const reply = await this.#inSession(() => this.#learnCaller());
    return reply.error ? reply : lend(this.caller, tab);
  }

  async loadEarlier() {
    const before = this.earlier;
    const reply = await api("GET", `${this.#path}?before=${before}`);
    if (reply.result && before === this.earlier) {
      this.entries.unshift(...(reply.result.entries ?? []));
      this.earlier = reply.result.earlier ?? 0;
      this.revision++;
    }
    return reply;
  }

  /** @param {number} n */
  fullEntry(n) {
    return api("GET", `${this.#path}/entries/${n}`);
  }

  /** Lets go of everything that is under way, for a chat that is deleted. */
  discard() {
    this.#token = "";
    this.#line.abort();
    this.tray.clear();
  }

  #newLine() {
    this.#line.abort();
    this.#line = new AbortController();
    return this.#line.signal;
  }

  /**
   * Makes the session if there is none, or if the server has forgotten one that was never stored.
   * @param {() => Promise<Reply>} use
   */
  async #inSession(use) {
    if (this.id) {
      const reply = await use();
      if (reply.error?.code !== "404" || this.entries.length) return reply;
      // What wasn't found may have been an attachment.
      if (!(await this.#learnCaller()).error) return reply;
    }
    const stale = this.id;
    const made = await api("POST", "sessions");
    if (made.error) return made;
    // A question and a loan may race to make it.
    if (this.id === stale) ({ id: this.id, caller: this.caller } = made.result);
    return use();
  }

  /** A session that was long idle has a new caller. */
  async #learnCaller() {
    const reply = await api("GET", this.#path);
    this.caller = reply.result?.caller ?? this.caller;
    render();
    return reply;
  }

  /**
   * @param {string} text
   * @param {import("./tray.js").Chip[]} chips
   */
  #accept(text, chips) {
    this.sending = false;
    this.running = true;
    // The person may have typed on.
    if (this.text.startsWith(text)) this.text = this.text.slice(text.length);
    this.tray.sent(chips);
    if (!callerOf(this.caller)) this.#learnCaller();
    if (!this.#token) this.#line.abort();
  }

  /** @param {TurnEvent[]} events */
  #take(events) {
    for (const event of events) {
      this.waiting = event.type === "waiting" ? event.text : "";
      if (event.type === "draft") {
        this.draft = [...this.draft.slice(0, event.from ?? 0), ...(event.blocks ?? [])];
      } else if (event.type === "entry") {
        this.draft = [];
        // A turn that is followed again starts with entries that are here already.
        if (event.entry.n > (this.entries.at(-1)?.n ?? -1)) this.entries.push(event.entry);
        this.revision++;
      } else if (event.type === "done") {
        this.#setRunning(false);
      }
    }
    render();
  }

  /** @param {boolean} running */
  #setRunning(running) {
    this.running = running;
    this.draft = [];
    this.waiting = "";
    this.revision++;
  }

  async #follow() {
    const signal = this.#newLine();
    while (await this.#load(signal)) {
      const { error } = await stream("GET", `${this.#path}/turn`, { signal }, (events) => this.#take(events));
      if (error) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>} Whether there is a turn to follow.
   */
  async #load(signal) {
    const { result, error } = await api("GET", this.#path, { signal });
    if (signal.aborted) return false;
    if (result) {
      /** @type {Entry[]} */
      const latest = result.entries ?? [];
      const overlap = this.entries.findIndex(({ n }) => n === latest[0]?.n);
      if (overlap <= 0) this.earlier = result.earlier ?? 0;
      this.entries = [...this.entries.slice(0, Math.max(0, overlap)), ...latest];
      this.caller = result.caller;
      if (this.loading) this.tray.page.recall(latest);
    } else if (this.begun) {
      this.problem ||= sentence(error?.message);
    }
    this.loading = false;
    this.#setRunning(Boolean(result?.running));
    render();
    return this.running;
  }
}
