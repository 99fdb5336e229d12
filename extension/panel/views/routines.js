// Teaching the tab in front, and the library of routines, playbooks and notes.

import { button, h, idOf, keyed, setText, show } from "../dom.js";
import { guard } from "../guard.js";
import { model, tabAt } from "../model.js";
import { isLendable, outcome, tabLine } from "../parts.js";
import { polling } from "../polling.js";
import { itemPart } from "../routines/item.js";
import { lessonPart } from "../routines/lesson.js";
import { library, loadLibrary, noteFor } from "../routines/library.js";
import { noteEditor } from "../routines/note.js";
import { teach, teaching } from "../routines/teaching.js";
import { originOf } from "../text.js";

/** @import { Item } from "../routines/library.js" */

/** Agents and the command line change the library too. */
const POLL_MS = 5000;

function frontTabPart() {
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  const result = outcome();
  const line = tabLine();
  const note = noteEditor();
  const hint = h("p", { class: "hint" });
  const start = button("Teach", () => result.run(() => teach(tab)), "primary");
  start.setAttribute("aria-describedby", idOf(hint));
  const write = button("", () => note.open(originOf(tab?.url)));
  const offer = h("div", { class: "stack" }, h("div", { class: "buttons even" }, start, write), result.element, hint);
  const element = h(
    "div",
    { class: "stack" },
    h("div", {}, h("h2", { class: "label" }, "This tab"), line.element),
    offer,
    note.element,
  );

  return {
    element,
    /** @param {import("../../protocol.js").State} state */
    update(state) {
      tab = model.front;
      const origin = originOf(tab?.url);
      show(element, !teaching.lesson);
      show(offer, !note.isOpen());
      line.update(tab);
      note.update();
      start.disabled = !isLendable(tab) || !state.chrome.connected;
      write.disabled = !isLendable(tab) || !library.items;
      setText(write, noteFor(origin) ? "Edit the note" : "Add a note");
      const loses = state.leases.some((lease) => tabAt(lease.tab) === tab) ? " Whoever has this tab now loses it." : "";
      const terms = `Press Teach and do a chore once, and it can be repeated with no model.${loses}`;
      setText(hint, isLendable(tab) ? terms : "Only a web page can be taught.");
      guard(start, element.hidden || offer.hidden ? "" : `${tab?.id} ${origin}`);
      result.update(`${tab?.id} ${tab?.url}`);
    },
  };
}

/** @param {Item[]} items */
function frontSiteFirst(items) {
  const isElsewhere = (/** @type {Item} */ { origin }) => Number(originOf(origin) !== originOf(model.front?.url));
  return items.toSorted((a, b) => isElsewhere(a) - isElsewhere(b) || a.origin.localeCompare(b.origin));
}

/** @returns {import("../navigation.js").View} */
export function routinesView() {
  const poll = polling(loadLibrary, POLL_MS);

  /** @param {string} [id] Without one, the library as a whole. */
  function reveal(id) {
    const row = [...list.querySelectorAll("details")].find(({ dataset }) => dataset.id === id);
    if (row) row.open = true;
    (row?.querySelector("summary") ?? heading).focus();
  }

  const front = frontTabPart();
  const lesson = lessonPart(reveal);
  const heading = h("h2", { class: "label", tabindex: "-1" }, "Library");
  const problem = h("p", { class: "error", role: "alert" });
  const empty = h(
    "p",
    { class: "hint" },
    "Nothing yet. Routines, notes and the playbooks that agents learn will be listed here.",
  );
  const list = h("div", { class: "stack" });
  const draw = keyed(
    list,
    (/** @type {Item} */ { id }) => id,
    (item) => itemPart(item, reveal),
  );
  const agents = h("p", { class: "hint" });
  const shelf = h("div", { class: "stack" }, heading, problem, empty, list, agents);

  return {
    name: "Routines",
    element: h("div", { class: "stack loose" }, front.element, lesson.element, shelf),
    update(state, visible) {
      poll(visible);
      front.update(state);
      lesson.update(visible);
      show(shelf, !teaching.isRecording);
      if (!visible) return;
      setText(problem, library.problem);
      show(empty, library.items?.length === 0);
      draw(frontSiteFirst(library.items ?? []));
      const isOn = state.capabilities.some(({ name, on }) => name === "routines" && on);
      setText(
        agents,
        `Agents need the “routines” switch in Settings to learn playbooks or run routines. It is ${isOn ? "on" : "off"}.`,
      );
    },
  };
}
