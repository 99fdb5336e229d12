// One chat's entries and the answer that is arriving. While neither changes, drawing it costs a comparison.
import { button, h, keyed, show, showText } from "../dom.js";
import { outcome } from "../parts.js";
import { sentence } from "../text.js";
import { build } from "./markdown.js";
import { rowPart, rowsOf } from "./rows.js";

/** @import { Block } from "./shapes.js" */
/** @import { Row } from "./rows.js" */

const MOST_ANNOUNCED = 5;

/** @param {import("./chat.js").Chat} chat */
export function transcriptPart(chat) {
  let revision = -1;
  /** @type {Block[]} */
  let blocks = [];
  let isStepping = false;

  const result = outcome();
  const earlier = button("Show earlier", () => result.run(() => chat.loadEarlier()), "small earlier");
  const list = h("div", { class: "entries", role: "log", "aria-label": "Conversation" });
  const drawRows = keyed(
    list,
    (/** @type {Row} */ { key }) => key,
    (row) => rowPart(chat, row),
  );
  const draft = h("div", { class: "markdown", "data-entry": "draft" });
  const dots = h("p", { class: "dots", role: "img", "aria-label": "Working" }, h("i"), h("i"), h("i"));
  const waiting = h("p", { class: "aside", role: "status", "data-waiting": "" });
  const element = h("div", { class: "transcript" }, earlier, result.element, list, dots, waiting);

  function drawDraft() {
    const changed = blocks.findIndex((block, index) => block !== chat.draft[index]);
    const kept = changed < 0 ? blocks.length : changed;
    blocks = chat.draft;
    while (draft.childNodes.length > kept) draft.lastChild?.remove();
    draft.append(...blocks.slice(kept).map((block) => build(block)));
    if (!blocks.length) draft.remove();
    else if (!draft.parentNode) list.after(draft);
  }

  return {
    element,
    update() {
      if (revision !== chat.revision) {
        revision = chat.revision;
        const rows = rowsOf(chat.entries, chat.running);
        isStepping = rows.some(({ underWay }) => underWay);
        // A page of old entries is no news to read out.
        list.ariaLive = rows.length - list.childElementCount > MOST_ANNOUNCED ? "off" : "polite";
        drawRows(rows);
      }
      if (blocks !== chat.draft) drawDraft();
      show(earlier, chat.earlier);
      show(dots, (chat.busy || chat.loading) && !blocks.length && !isStepping);
      showText(waiting, sentence(chat.waiting));
      result.update();
    },
  };
}
