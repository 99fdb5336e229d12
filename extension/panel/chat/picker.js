// The stored chats, to open or delete.

import { api } from "../api.js";
import { confirmation } from "../confirmation.js";
import { button, h, idOf, keyed, setText, show, showText } from "../dom.js";
import { download } from "../download.js";
import { iconButton } from "../icons.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { polling } from "../polling.js";
import { hostOf, moment, oneLine, sentence } from "../text.js";
import { chatOf, deleteSession } from "./chats.js";
import { clearingPart } from "./clearing.js";

/** @import { Listing } from "./shapes.js" */

const POLL_MS = 2000;
const MOST_ROWS = 200;

/** @param {(id: string) => void} open */
export function pickerPart(open) {
  /** @type {Listing[] | undefined} */
  let sessions;
  let problem = "";
  const poll = polling(load, POLL_MS, () => {
    sessions = undefined;
    search.value = "";
  });
  let latest = 0;

  async function load() {
    const mine = ++latest;
    const { result, error } = await api("GET", "sessions");
    if (mine !== latest) return;
    sessions = result ? (result.sessions ?? []) : sessions;
    problem = sentence(error?.message);
    render();
  }

  /** @param {Listing} first */
  function rowPart({ id }) {
    const title = h("span", { class: "name clipped" });
    const running = h("span", { class: "tag amber" }, "Running");
    const site = h("span", { class: "clipped" });
    const time = h("time");
    const opener = button("", () => open(id), "opens");
    opener.append(h("span", { class: "spread" }, title, running), h("span", { class: "spread hint" }, site, time));
    const deleting = confirmation("Delete this chat? This can’t be undone.", "Delete chat", async () => {
      const reply = await deleteSession(id);
      await load();
      if (!reply.error) search.focus();
      return reply;
    });
    const remove = iconButton("Delete", "bin", deleting.ask);
    const exporting = outcome();
    const save = iconButton("Export steps", "download", () => exporting.run(() => download(`sessions/${id}/run`)));
    for (const control of [save, remove]) control.setAttribute("aria-describedby", idOf(title));
    /** @type {Listing | undefined} */
    let drawn;
    return {
      element: h(
        "li",
        { "data-session": id },
        h("div", { class: "spread" }, opener, save, remove),
        exporting.element,
        deleting.element,
      ),
      /** @param {Listing} session */
      update(session) {
        deleting.update(id);
        exporting.update(`${session.updated}`);
        if (session === drawn) return;
        drawn = session;
        setText(title, oneLine(session.title) || "Untitled");
        setText(site, hostOf(session.site) || oneLine(session.site));
        setText(time, moment(session.updated));
        show(running, session.running);
        opener.ariaCurrent = chatOf().id === id ? "true" : null;
      },
    };
  }

  const search = h("input", { type: "text", "aria-label": "Search chats", placeholder: "Search titles and sites" });
  search.addEventListener("input", render);
  const list = h("ul", { class: "sessions", "aria-label": "Chats, latest first" });
  const draw = keyed(list, (/** @type {Listing} */ { id }) => id, rowPart);
  const note = h("p", { class: "hint" });
  const error = h("p", { class: "error", role: "alert" });
  const clearing = clearingPart(load);
  const rows = h("div", { class: "scroller padded stack" }, search, error, list, note);
  const footer = h("footer", {}, clearing.element);

  return {
    elements: [rows, footer],
    /** @param {boolean} visible */
    update(visible) {
      poll(visible);
      show(rows, visible);
      show(footer, visible);
      clearing.update(visible);
      const query = search.value.trim().toLowerCase();
      const found = ((visible && sessions) || []).filter(({ title, site }) => `${title} ${site}`.toLowerCase().includes(query));
      draw(found.slice(0, MOST_ROWS));
      const none = sessions && !found.length ? (query ? "No chat matches." : "No chats yet.") : "";
      showText(note, found.length > MOST_ROWS ? `Search to find the ${found.length - MOST_ROWS} older ones.` : none);
      setText(error, problem);
    },
  };
}
