// Writes a site's note, of which it has one.
import { button, field, h, idOf, setText, show } from "../dom.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { siteName } from "../text.js";
import { changeLibrary, noteFor } from "./library.js";

const MOST_BYTES = 500;

/** @param {() => void} [onSaved] */
export function noteEditor(onSaved) {
  /** The site, while the editor is open. It stays the same when another tab comes to the front. */
  let origin = "";
  /** @type {Element | null} */
  let opener = null;
  const result = outcome();

  function close() {
    origin = "";
    render();
    if (opener instanceof HTMLElement) opener.focus();
  }

  async function saveNote() {
    const reply = await changeLibrary("PUT", "notes", { origin, text: text.value.trim() });
    if (reply.error) return reply;
    close();
    onSaved?.();
    return reply;
  }

  const site = h("span", { class: "origin" });
  const audience = h("p", { class: "hint" }, "Agents that work on ", site, " are given this note, so leave secrets out.");
  const text = h("textarea", { class: "roomy", "aria-describedby": idOf(audience) });
  text.addEventListener("input", render);
  const excess = h("p", { class: "error", role: "status" });
  const save = button("Save note", () => result.run(saveNote), "primary");
  const element = h(
    "div",
    { class: "stack", "data-note-editor": "" },
    field("Note", text),
    audience,
    excess,
    h("div", { class: "buttons even" }, save, button("Cancel", close)),
    result.element,
  );

  return {
    element,
    isOpen: () => origin !== "",
    /** @param {string} forOrigin */
    open(forOrigin) {
      origin = forOrigin;
      opener = document.activeElement;
      text.value = noteFor(origin);
      render();
      text.focus();
    },
    update() {
      const bytes = new TextEncoder().encode(text.value.trim()).length;
      show(element, origin);
      setText(site, siteName(origin));
      setText(excess, bytes > MOST_BYTES ? `Too long: ${bytes} bytes, and a note holds ${MOST_BYTES}.` : "");
      save.disabled = !bytes || bytes > MOST_BYTES;
      result.update(`${origin} ${text.value}`);
    },
  };
}
