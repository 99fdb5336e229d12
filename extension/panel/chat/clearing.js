// The buttons that delete this chat, or all of them.
import { confirmation } from "../confirmation.js";
import { button, h, setText } from "../dom.js";
import { chatOf, clearFrontChat, deleteAllSessions } from "./chats.js";

/** @param {() => void} [onDeleted] */
export function clearingPart(onDeleted = () => {}) {
  let done = "";

  /**
   * @param {() => Promise<import("../../protocol.js").Reply>} remove
   * @param {string} words
   */
  const reporting = (remove, words) => async () => {
    const reply = await remove();
    done = reply.error ? "" : words;
    if (done) onDeleted();
    return reply;
  };

  const one = confirmation(
    "Delete this tab’s chat and start afresh? This can’t be undone. Your settings stay.",
    "Clear this chat",
    reporting(clearFrontChat, "The chat was deleted."),
  );
  const all = confirmation(
    "Delete every chat of the panel? This can’t be undone. Your settings stay.",
    "Delete all chats",
    reporting(deleteAllSessions, "All chats were deleted."),
  );
  const clear = button("Clear", one.ask);
  clear.title = "Delete this tab’s chat and start afresh";
  const status = h("p", { class: "hint", role: "status" });
  const buttons = h("div", { class: "buttons" }, clear, button("Delete all", all.ask, "danger"));

  return {
    element: h("div", { class: "stack" }, h("div", { class: "spread wrapping" }, buttons, status), one.element, all.element),
    /** @param {boolean} visible */
    update(visible) {
      if (!visible) done = "";
      setText(status, done);
      one.update(visible ? `chat ${chatOf().id}` : "");
      all.update(`${visible}`);
    },
  };
}
