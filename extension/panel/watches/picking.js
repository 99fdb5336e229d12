// Pointing at a value in the tab in front, and then reviewing it.
import { api } from "../api.js";
import { button, h, idOf, setText, show } from "../dom.js";
import { guard } from "../guard.js";
import { placeOf, TAB_CLOSED } from "../link.js";
import { model, render } from "../model.js";
import { isLendable, outcome, tabLine } from "../parts.js";
import { reviewPart } from "./review.js";

/** @param {(id?: string) => void} onReviewed With the watch's id, if one was made. */
export function pickingPart(onReviewed) {
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  /** @type {AbortController | undefined} */
  let picking;
  /** @type {ReturnType<typeof reviewPart> | undefined} */
  let review;

  /** @param {string} [id] */
  function closeReview(id) {
    review?.element.remove();
    review = undefined;
    render();
    onReviewed(id);
  }

  async function pick() {
    const [title, place] = [tab?.title ?? "", await placeOf(tab)];
    if (!place) return TAB_CLOSED;
    picking = new AbortController();
    const { signal } = picking;
    render();
    cancel.focus();
    const reply = await api("POST", "watches/pick", { body: { tab: place }, signal });
    picking = undefined;
    if (reply.result) {
      review = reviewPart(reply.result, title, closeReview);
      element.append(review.element);
    }
    render();
    (review ?? start).focus();
    return signal.aborted ? {} : reply;
  }

  const result = outcome();
  const line = tabLine();
  const hint = h("p", { class: "hint" });
  const start = button("Pick a value to watch", () => result.run(pick), "primary");
  start.setAttribute("aria-describedby", idOf(hint));
  const cancel = button("Cancel", () => picking?.abort(), "small");
  const waiting = h("div", { class: "spread watch-picking", role: "status" }, h("p", {}, "Click the value in the page."), cancel);
  const offer = h(
    "div",
    { class: "stack" },
    h("div", {}, h("h2", { class: "label" }, "This tab"), line.element),
    start,
    waiting,
    result.element,
    hint,
  );
  const element = h("div", {}, offer);

  return {
    element,
    isReviewing: () => Boolean(review),
    /** @param {import("../../protocol.js").State} state */
    update(state) {
      if (!picking) tab = model.front;
      line.update(tab);
      show(offer, !review);
      show(start, !picking);
      show(waiting, picking);
      start.disabled = !isLendable(tab) || !state.chrome.connected;
      const terms = "Point at a price, a count or a status, and be told when it changes. You review the watch first.";
      setText(hint, isLendable(tab) ? terms : "Only a value on a web page can be watched.");
      guard(start, `${tab?.id} ${tab?.url}`);
      result.update(`${tab?.id} ${tab?.url}`);
      review?.update();
    },
  };
}
