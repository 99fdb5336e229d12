// The open cards, in their chat or above whichever view is showing, and a word on any that went without an answer.
import { cardPart, headingOf } from "./card.js";
import { button, h, keyed, setText, show } from "./dom.js";
import { callerOf, model, ownCallerName, render } from "./model.js";
import { capitalized, oneLine, sentence, siteName } from "./text.js";

/** @import { Card, Entry, Reply } from "../protocol.js" */

const NOTICE_MS = 15_000;
/** The entry that explains a card's end may come in the message after the one that ends it. */
const EXPLANATION_MS = 500;

/** @param {Entry | undefined} entry */
function explain(entry) {
  return entry ? [capitalized(entry.event), oneLine(entry.detail)].filter(Boolean).join(": ") : "";
}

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

/** Some of the cards, under their count. */
export function cardList() {
  /** @type {string | undefined} */
  let first;
  const count = h("h2", { class: "label", tabindex: "-1" });
  const list = h("div", { class: "stack" });
  const draw = keyed(
    list,
    (/** @type {Card} */ card) => card.id,
    (card) => cardPart(card, answering),
  );

  return {
    elements: [count, list],
    /**
     * @param {Card[]} cards
     * @returns {boolean} Whether to scroll to the first. A card is read from its top, which says who asks and where.
     */
    update(cards) {
      const newFirst = cards[0]?.id !== first;
      first = cards[0]?.id;
      const hadFocus = list.contains(document.activeElement);
      draw(cards);
      setText(count, `${cards.length} waiting for you`);
      show(count, cards.length);
      show(list, cards.length);
      if (!cards.length || list.contains(document.activeElement)) return false;
      // The heading, and never the next card's button: a second press of Enter must not answer that too.
      const isAdrift = newFirst && document.hasFocus() && document.activeElement === document.body;
      if (hadFocus || isAdrift) count.focus({ preventScroll: true });
      return newFirst;
    },
  };
}

export function cardsSection() {
  const list = cardList();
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
  const area = h("section", { class: "cards stack", "aria-label": "Requests" }, ...list.elements, notice);
  const announcer = h("div", { class: "unseen", "aria-live": "polite" });

  /** @param {string} words */
  function announce(words) {
    const line = h("p", {}, words);
    announcer.append(line);
    setTimeout(() => line.remove(), NOTICE_MS);
  }

  return {
    elements: [area, announcer],
    /** @param {string} inlineCaller The chat on show draws its own cards, and its steps say how they ended. */
    update(inlineCaller) {
      const { state } = model.snapshot;
      const cards = state?.cards ?? [];
      for (const { id, caller, openedAt } of open) {
        const isUnanswered = !cards.some((card) => card.id === id) && !answered.delete(id);
        if (isUnanswered && caller !== inlineCaller) gone = { at: Date.now(), openedAt };
      }
      for (const card of cards) {
        if (open.some(({ id }) => id === card.id)) continue;
        const site = card.origin ? `, ${siteName(card.origin)}` : "";
        const who = ownCallerName(card.caller) || `“${oneLine(callerOf(card.caller)?.name)}”`;
        announce(`New request from ${who}. ${headingOf(card)}${site}.`);
      }
      open = cards;

      const age = gone ? Date.now() - gone.at : 0;
      if (!state || (age > NOTICE_MS && !notice.matches(":hover, :focus-within"))) gone = undefined;
      const newest = state?.activity.at(-1);
      if (gone && newest && age < EXPLANATION_MS && newest.time >= gone.openedAt) gone.entry ??= newest;
      const words = gone ? gone.error || explain(gone.entry) || "The agent no longer waits for it." : "";
      if (words && words !== why.textContent) announce(`A request has closed. ${words}`);
      setText(why, words);
      show(notice, gone);

      const here = cards.filter(({ caller }) => caller !== inlineCaller);
      show(area, here.length || gone);
      if (list.update(here)) area.scrollTop = 0;
    },
  };
}
