// What will go with a chat's next question.
import { api } from "../api.js";
import { placeOf, request, TAB_CLOSED } from "../link.js";
import { model, render, tabAt } from "../model.js";
import { readFile } from "./files.js";
import { PageOffer } from "./page-offer.js";

/** @import { Lease, Reply } from "../../protocol.js" */
/** @import { Tab } from "../model.js" */
/** @import { Attachment } from "./shapes.js" */

/**
 * @typedef {object} Chip
 * @property {string} key
 * @property {Attachment} attachment In full, unless it is still being taken or is a page, which is taken on sending.
 * @property {Tab} [tab] A page's source.
 * @property {AbortController} [taking]
 * @property {() => void} remove
 */

const MOST_ATTACHMENTS = 12;
const FRONT_PAGE = "front";
let lastKey = 0;

/**
 * What a turn is sent for these chips, or nothing if one's tab is gone.
 * @param {Chip[]} chips
 */
export async function attachmentsOf(chips) {
  const attachments = [];
  // The server adds the live page itself.
  for (const { attachment, tab } of chips.filter((chip) => chip.attachment.kind !== "live")) {
    const place = await placeOf(tab);
    if (tab && !place) return undefined;
    attachments.push(place ? { kind: "page", tab: place } : attachment);
  }
  return attachments;
}

/**
 * @param {string} kind
 * @param {Tab} tab
 */
const describe = (kind, { title, url }) => ({ kind, title, url });

export class Tray {
  page = new PageOffer();
  /** @type {Chip[]} All but the front tab's page. */
  #added = [];
  #complain;

  /** @param {(problem: string) => void} complain */
  constructor(complain) {
    this.#complain = complain;
  }

  get isEmpty() {
    return this.#added.length === 0;
  }

  /**
   * @param {Lease | undefined} lease The chat's.
   * @returns {Chip[]}
   */
  chips(lease) {
    const { front } = model;
    const live = lease?.state === "active" ? (tabAt(lease.tab) ?? { id: 0, title: "", url: lease.origin }) : undefined;
    const chips = [];
    if (lease && live) {
      // The server sends the page for as long as the lease is active, so taking it off pauses that.
      const remove = async () => {
        this.page.decline(live);
        this.#complain((await request({ type: "pause", lease: lease.id })).error?.message ?? "");
      };
      chips.push({ key: "live", attachment: describe("live", live), remove });
    }
    if (front && front !== live && this.page.isOn(front) && !this.#added.some(({ tab }) => tab?.id === front.id)) {
      chips.push({ key: FRONT_PAGE, attachment: describe("page", front), tab: front, remove: () => this.page.decline(front) });
    }
    return [...chips, ...this.#added];
  }

  /** @param {Tab} tab Its page is taken on sending, and only if it is still at this URL. */
  addTab(tab) {
    this.#added = this.#added.filter((chip) => chip.tab?.id !== tab.id);
    this.#add({ attachment: describe("page", tab), tab });
  }

  /**
   * @param {string} kind
   * @param {Tab} tab
   * @param {string} [url] Of an image in the tab.
   */
  takeFromTab(kind, tab, url) {
    if (kind === "element") this.stopPicking();
    return this.#take({ kind, url: tab.url }, async (signal) => {
      const place = await placeOf(tab);
      return place ? api("POST", "snapshots", { body: { kind, tab: place, url }, signal }) : TAB_CLOSED;
    });
  }

  /** @param {string} url */
  takePdf(url) {
    return this.#take({ kind: "pdf", url }, (signal) => api("POST", "snapshots", { body: { kind: "pdf", url }, signal }));
  }

  /** @param {File} file */
  takeFile(file) {
    return this.#take({ kind: file.type === "application/pdf" ? "pdf" : "image", title: file.name }, (signal) =>
      readFile(file, signal),
    );
  }

  stopPicking() {
    this.#added.find(({ attachment, taking }) => taking && attachment.kind === "element")?.remove();
  }

  /** @param {Chip[]} chips Those that a turn has taken. */
  sent(chips) {
    this.page.sent(chips.find(({ key }) => key === FRONT_PAGE)?.tab);
    this.#added = this.#added.filter((chip) => !chips.includes(chip));
  }

  clear() {
    for (const chip of this.#added) chip.remove();
  }

  /** @param {Omit<Chip, "key" | "remove">} fields */
  #add(fields) {
    // One place is kept for the front tab's page.
    if (this.#added.length >= MOST_ATTACHMENTS - 1) {
      this.#complain(`A question takes ${MOST_ATTACHMENTS} attachments at most, counting this page.`);
      return undefined;
    }
    /** @type {Chip} */
    const chip = {
      ...fields,
      key: `${++lastKey}`,
      remove: () => {
        chip.taking?.abort();
        this.#added = this.#added.filter((other) => other !== chip);
      },
    };
    this.#added.push(chip);
    this.#complain("");
    return chip;
  }

  /**
   * @param {Attachment} expected
   * @param {(signal: AbortSignal) => Promise<Reply>} fetchContent
   */
  async #take(expected, fetchContent) {
    const taking = new AbortController();
    const chip = this.#add({ attachment: expected, taking });
    render();
    if (!chip) return;
    const { result, error } = await fetchContent(taking.signal);
    if (taking.signal.aborted) return;
    if (error) {
      chip.remove();
      this.#complain(error.message);
    } else {
      chip.attachment = result;
      chip.taking = undefined;
    }
    render();
  }
}
