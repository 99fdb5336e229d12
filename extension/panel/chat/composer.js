// Where a question is written, with what will go with it.
import { h, idOf, show, withCode } from "../dom.js";
import { iconButton } from "../icons.js";
import { leaseOf, model, render } from "../model.js";
import { attachMenu } from "./attach.js";
import { chipsPart } from "./chips.js";
import { dictationPart } from "./dictation.js";

/** @import { Chat } from "./chat.js" */

/**
 * @param {Chat} chat
 * @param {() => void} onSend
 */
export function composerPart(chat, onSend) {
  /** @type {import("./tray.js").Chip[]} What the person sees, and so what is sent. */
  let drawn = [];
  let told = "";

  function focus() {
    render();
    input.focus();
  }

  function submit() {
    if (send.disabled) return;
    onSend();
    chat.send(drawn);
    input.focus();
  }

  /** @param {FileList | undefined} files */
  function takeFiles(files) {
    for (const file of files ?? []) chat.tray.takeFile(file);
  }

  const input = h("textarea", { rows: "1", dir: "auto" });
  input.addEventListener("input", () => {
    chat.text = input.value;
    chat.prepare();
    render();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) {
      chat.tray.stopPicking();
      render();
    }
    // Some input methods end a composition just before the Enter that confirmed it, which then has the code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    submit();
  });
  input.addEventListener("paste", (event) => {
    // Office programs put a picture beside the text that was copied.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    takeFiles(event.clipboardData.files);
  });

  const chips = chipsPart(focus);
  const attach = attachMenu(() => chat.tray, focus);
  const dictation = dictationPart(() => chat, focus);
  const send = iconButton("Send", "up", submit, "primary");
  const stop = iconButton("Stop", "square", () => chat.stop().then(focus), "primary stop");
  // Stop appears where Send was, under the second half of a double click.
  stop.addEventListener("click", (event) => event.detail > 1 && event.stopImmediatePropagation(), true);
  const problem = h("p", { class: "error scroll", role: "alert" });
  const box = h(
    "div",
    { class: "box" },
    ...chips.elements,
    h("label", { class: "unseen", for: idOf(input) }, "Message"),
    input,
    h("div", { class: "tools" }, ...attach.elements, ...dictation.elements, send, stop),
  );

  return {
    element: h("div", { class: "composer stack tight", "data-composer": "" }, problem, box),
    focus,
    takeFiles,
    /** Ends what only makes sense in front of the chat where it began. */
    leave() {
      attach.close();
      dictation.discard();
    },
    /** @param {Chat} next */
    update(next) {
      chat = next;
      if (!chat.begun && !chat.sending && !chat.text) chat.tray.page.moveHome(model.front);
      const lease = leaseOf(chat.caller);
      drawn = chat.tray.chips(lease);
      chips.update(drawn);
      if (input.value !== chat.text) input.value = chat.text;
      input.placeholder = lease?.state === "active" ? "Ask, or give it a task" : "Ask a question";
      send.disabled = chat.busy || chat.loading || !chat.text.trim() || drawn.some(({ taking }) => taking);
      show(send, !chat.busy);
      show(stop, chat.busy);
      if (told !== chat.problem) problem.replaceChildren(...withCode(chat.problem));
      told = chat.problem;
      attach.update();
      dictation.update();
    },
  };
}
