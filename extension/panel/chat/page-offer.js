// Whether the tab's page goes with the next question. It never switches itself on for a site that the person didn't choose.
import { originOf } from "../text.js";

/** @import { Tab } from "../model.js" */

export class PageOffer {
  /** The origin where the chat began. */
  #home = "";
  /** The URL of the page that was last attached. */
  #attached = "";
  /** The origin that the person asked for, for the next question. */
  #wanted = "";
  /** The URL at which the person last took the page off. */
  #declined = "";
  /** Whether they did so for the next question, whatever the URL is by then. */
  #withheld = false;

  /**
   * A chat is at home wherever its tab goes, until the person begins to write in it.
   * @param {Tab | undefined} tab
   */
  moveHome(tab) {
    this.#home = originOf(tab?.url);
  }

  /** @param {import("./shapes.js").Entry[]} entries Of a chat that is opened again. */
  recall(entries) {
    const pages = entries.flatMap(({ attachments }) => attachments?.find(({ kind }) => kind === "page")?.url ?? []);
    this.#home = originOf(pages[0]);
    this.#attached = pages.at(-1) ?? "";
  }

  /** @param {Tab} tab */
  isOn({ url }) {
    const origin = originOf(url);
    if (!origin || this.#withheld) return false;
    if (origin === this.#wanted) return true;
    return url !== this.#attached && url !== this.#declined && [this.#home, originOf(this.#attached)].includes(origin);
  }

  /** @param {Tab} tab */
  want({ url }) {
    this.#wanted = originOf(url);
    this.#declined = "";
    this.#withheld = false;
  }

  /** @param {Tab} tab */
  decline({ url }) {
    this.#wanted = "";
    this.#declined = url;
    this.#withheld = true;
  }

  /** @param {Tab | undefined} tab The one whose page went with the question, if any did. */
  sent(tab) {
    this.#attached = tab?.url ?? this.#attached;
    this.#wanted = "";
    this.#withheld = false;
  }
}
