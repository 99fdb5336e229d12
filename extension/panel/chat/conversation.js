// The part of the chat that scrolls: the transcript, then its cards. It follows the end until the person scrolls away.
import { cardList } from "../cards.js";
import { button, h, setText, show } from "../dom.js";
import { holdAll, watchingMoves } from "../guard.js";
import { transcriptPart } from "./transcript.js";

/** @import { Chat } from "./chat.js" */

/** How near the end still counts as at it. */
const SLACK_PX = 8;

/** @param {HTMLElement} welcome Shown while a chat is empty. */
export function conversationPart(welcome) {
  /** @type {WeakMap<Chat, ReturnType<typeof transcriptPart>>} */
  const transcripts = new WeakMap();
  /** @type {Chat | undefined} */
  let shown;
  let following = true;
  let lastTop = 0;
  let cardCount = 0;
  /** @type {unknown[]} What was drawn last. */
  let drawn = [];
  /** @type {number | undefined} */
  let firstEntry;

  const holder = h("div");
  const list = cardList();
  const cardArea = h("section", { class: "cards inline stack", "aria-label": "This chat’s requests" }, ...list.elements);
  const scroller = h("div", { class: "scroller conversation" }, welcome, holder, cardArea);
  const jump = button("", () => watchingMoves(follow), "small");
  // It lies over the cards' buttons, so that a second click could land on one.
  jump.addEventListener("click", holdAll);

  const fromEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
  const cardsTop = () => cardArea.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  const areCardsInSight = () => cardCount > 0 && cardsTop() < scroller.clientHeight;

  function notePosition() {
    following = fromEnd() <= SLACK_PX || (following && scroller.scrollTop >= lastTop);
    lastTop = scroller.scrollTop;
    setText(jump, cardCount ? `${cardCount} waiting for you` : "Jump to the end");
    show(jump, !following && !areCardsInSight());
  }

  /** Goes to the end, but not past the top of the cards, which are read from there. */
  function follow() {
    scroller.scrollTop = scroller.scrollHeight;
    if (cardCount) scroller.scrollTop += Math.min(0, cardsTop());
    following = true;
    lastTop = scroller.scrollTop;
    notePosition();
  }

  scroller.addEventListener("scroll", notePosition, { passive: true });
  // What the person opens stays where they opened it.
  scroller.addEventListener("click", ({ target }) => {
    if (/** @type {Element} */ (target).closest("summary")) following = false;
  });
  new ResizeObserver(() => {
    if (following && (!cardCount || cardsTop() > 1)) watchingMoves(follow);
  }).observe(scroller);

  /**
   * @param {Chat} chat
   * @param {import("../../protocol.js").Card[]} cards
   */
  function draw(chat, cards) {
    const transcript = transcripts.get(chat) ?? transcriptPart(chat);
    transcripts.set(chat, transcript);
    if (chat !== shown) holder.replaceChildren(transcript.element);
    shown = chat;
    transcript.update();
    show(welcome, !chat.begun && !chat.sending && !cards.length);
    cardCount = cards.length;
    show(cardArea, cardCount);
    return list.update(cards);
  }

  return {
    elements: [scroller, h("div", { class: "jump" }, jump)],
    follow,
    /**
     * @param {Chat} chat
     * @param {import("../../protocol.js").Card[]} cards
     * @param {boolean} visible
     */
    update(chat, cards, visible) {
      show(scroller, visible);
      const now = [chat, chat.revision, chat.draft, chat.waiting, chat.busy, cards.length, visible];
      const isSame = now.every((each, index) => each === drawn[index]);
      const isFresh = chat !== shown;
      drawn = now;
      if (!visible) show(jump, false);
      if (!visible || (isSame && !cards.length)) return void draw(chat, cards);

      notePosition();
      const before = { fromEnd: fromEnd(), cardsTop: areCardsInSight() ? cardsTop() : undefined, firstEntry };
      firstEntry = chat.entries[0]?.n;
      const hasNewCard = draw(chat, cards);
      // Cards stay still while text arrives above them: one that moved would keep ignoring clicks.
      if (isFresh || (hasNewCard && (following || before.cardsTop !== undefined))) follow();
      else if (cardCount && before.cardsTop !== undefined) scroller.scrollTop += cardsTop() - before.cardsTop;
      else if (firstEntry < (before.firstEntry ?? 0)) scroller.scrollTop += fromEnd() - before.fromEnd;
      else if (following) follow();
      notePosition();
    },
  };
}
