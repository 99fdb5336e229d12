// The panel's own chat: its bar, the conversation or the picker, and the composer.
import { loadCatalog } from "../catalog.js";
import { h, show } from "../dom.js";
import { iconButton } from "../icons.js";
import { model, render } from "../model.js";
import { chatOf, openChat } from "./chats.js";
import { composerPart } from "./composer.js";
import { conversationPart } from "./conversation.js";
import { loanPart } from "./loan.js";
import { pickerPart } from "./picker.js";
import { silence } from "./speech.js";
import { welcomePart } from "./welcome.js";

/**
 * @param {HTMLElement} area
 * @param {(files: FileList | undefined) => void} take
 */
function acceptDrops(area, take) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  area.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    area.classList.add("dropping");
  });
  area.addEventListener("dragleave", () => area.classList.remove("dropping"));
  area.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    area.classList.remove("dropping");
    take(event.dataTransfer?.files);
  });
}

/** @param {() => void} openSettings */
export function chatScreen(openSettings) {
  let chat = chatOf();
  let picking = false;
  let wasVisible = false;
  let wantsFocus = true;
  let inlineCaller = "";
  /** @type {import("../../protocol.js").Ask | undefined} Kept until there is a connection to take it with. */
  let asked;

  /** @param {string} [id] */
  function open(id) {
    picking = false;
    openChat(id);
    composer.focus();
  }

  function togglePicker() {
    picking = !picking;
    composer.leave();
    render();
  }

  /** @param {import("../../protocol.js").Ask} ask */
  function attach({ kind, tab, url = "" }) {
    const { tray } = chatOf(tab.id);
    if (kind === "page") tray.page.want(tab);
    else if (kind === "pdf") tray.takePdf(url);
    else tray.takeFromTab(kind, tab, url || undefined);
    picking = false;
    composer.focus();
  }

  const loan = loanPart((tab) => chat.lend(tab));
  const chats = iconButton("Chats", "history", togglePicker);
  const fresh = iconButton("New chat", "plus", () => open());
  const welcome = welcomePart(openSettings);
  const conversation = conversationPart(welcome.element);
  const picker = pickerPart(open);
  const composer = composerPart(chat, conversation.follow);
  const bar = h("div", { class: "bar" }, loan.element, chats, fresh);
  const element = h(
    "div",
    { class: "screen", "data-chat": "" },
    bar,
    ...conversation.elements,
    ...picker.elements,
    composer.element,
  );
  element.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !picking) return;
    togglePicker();
    chats.focus();
  });
  acceptDrops(element, composer.takeFiles);

  return {
    element,
    /** The caller whose cards are drawn here. */
    inlineCaller: () => inlineCaller,
    /** @param {import("../../protocol.js").Ask} ask */
    take(ask) {
      asked = ask;
      render();
    },
    /**
     * @param {import("../../protocol.js").State} state
     * @param {boolean} visible
     */
    update(state, visible) {
      const front = chatOf();
      if (front !== chat || (wasVisible && !visible)) composer.leave();
      if (front !== chat) {
        chat.watch("");
        silence();
        chat = front;
      }
      chat.watch((visible && model.snapshot.token) || "");
      if (visible && !wasVisible) loadCatalog();
      wasVisible = visible;

      const isTalking = visible && !picking;
      inlineCaller = isTalking ? chat.caller : "";
      element.dataset.chat = chat.id;
      element.dataset.running = `${chat.busy}`;
      chats.ariaExpanded = `${picking}`;
      loan.update(state, chat.caller);
      picker.update(visible && picking);
      show(composer.element, !picking);
      composer.update(chat);
      welcome.update();
      const cards = state.cards.filter(({ caller }) => caller === inlineCaller);
      conversation.update(chat, cards, isTalking);

      // These draw again, so they wait for this drawing to end.
      if (!visible || !model.front) return;
      if (asked) queueMicrotask(attach.bind(null, asked));
      else if (wantsFocus && document.activeElement === document.body) queueMicrotask(composer.focus);
      asked = undefined;
      wantsFocus = false;
    },
  };
}
