// The open cards, above whichever view is showing, and a word on any that went without an answer.
import { cardPart, headingOf } from "./card.js";
import { button, h, keyed, setText, show } from "./dom.js";
import { callerOf, model, render } from "./model.js";
import { capitalized, oneLine, sentence, siteName } from "./text.js";

/** @import { Card, Entry, Reply } from "../protocol.js" */

const NOTICE_MS = 15_000;
/** The entry that explains a card's end may come in the message after the one that ends it. */
const EXPLANATION_MS = 500;

/** @param {Entry | undefined} entry */
function explain(entry) {
  return entry ? [capitalized(entry.event), oneLine(entry.detail)].filter(Boolean).join(": ") : "";
}

export function cardsSection() {
  /** @type {Card[]} */
  let open = [];
  /** @type {Set<string>} The cards that this panel has sent an answer for. */
  const answered = new Set();
  /** @type {{ at: number, openedAt: number, error?: string, entry?: Entry } | undefined} */
  let gone;

  /**
   * @param {Card} card
   * @param {Promise<Reply>} sent
   */
  async function answering(card, sent) {
    gone = undefined;
    answered.add(card.id);
    const reply = await sent;
    if (reply.error) {
      answered.delete(card.id);
      const error = sentence(reply.error.message);
      if (!open.some(({ id }) => id === card.id)) gone = { at: Date.now(), openedAt: card.openedAt, error };
    }
    return reply;
  }

  const count = h("h2", { class: "label", tabindex: "-1" });
  const list = h("div", { class: "stack" });
  const drawCards = keyed(
    list,
    (/** @type {Card} */ card) => card.id,
    (card) => cardPart(card, answering),
  );
  const why = h("p", { class: "scroll" });
  const dismiss = button("Dismiss", () => {
    gone = undefined;
    render();
  });
  const notice = h(
    "div",
    { class: "notice stack tight", "data-gone": "" },
    h("div", { class: "spread" }, h("strong", {}, "A request has closed"), dismiss),
    why,
  );
  const area = h("section", { class: "cards stack", "aria-label": "Requests" }, count, list, notice);
  const announcer = h("div", { class: "unseen", "aria-live": "polite" });

  /** @param {string} words */
  function announce(words) {
    const line = h("p", {}, words);
    announcer.append(line);
    setTimeout(() => line.remove(), NOTICE_MS);
  }

  return {
    elements: [area, announcer],
    update() {
      const { state } = model.snapshot;
      const cards = state?.cards ?? [];
      for (const { id, openedAt } of open) {
        if (!cards.some((card) => card.id === id) && !answered.delete(id)) gone = { at: Date.now(), openedAt };
      }
      for (const card of cards) {
        if (open.some(({ id }) => id === card.id)) continue;
        const site = card.origin ? `, ${siteName(card.origin)}` : "";
        announce(`New request from “${oneLine(callerOf(card.caller)?.name)}”. ${headingOf(card)}${site}.`);
      }
      const newFirst = cards[0]?.id !== open[0]?.id;
      open = cards;

      const age = gone ? Date.now() - gone.at : 0;
      if (!state || (age > NOTICE_MS && !notice.matches(":hover, :focus-within"))) gone = undefined;
      const newest = state?.activity.at(-1);
      if (gone && newest && age < EXPLANATION_MS && newest.time >= gone.openedAt) gone.entry ??= newest;
      const words = gone ? gone.error || explain(gone.entry) || "The agent no longer waits for it." : "";
      if (words && words !== why.textContent) announce(`A request has closed. ${words}`);
      setText(why, words);
      show(notice, gone);

      const hadFocus = list.contains(document.activeElement);
      drawCards(cards);
      setText(count, `${cards.length} waiting for you`);
      show(count, cards.length);
      show(list, cards.length);
      show(area, cards.length || gone);
      // A card is read from its top, where it says who asks and on which site.
      if (newFirst && !list.contains(document.activeElement)) area.scrollTop = 0;
      // The heading, and never the next card's button: a second press of Enter must not answer that too.
      const isAdrift = newFirst && document.hasFocus() && document.activeElement === document.body;
      if ((hadFocus || isAdrift) && cards.length && !list.contains(document.activeElement)) count.focus({ preventScroll: true });
    },
  };
}
