// One routine, playbook or note of the library, which opens to show its lines and what can be done with it.
import { confirmation } from "../confirmation.js";
import { button, h, keyed, setText, show } from "../dom.js";
import { download } from "../download.js";
import { icon } from "../icons.js";
import { model, render } from "../model.js";
import { outcome } from "../parts.js";
import { capitalized, oneLine, originOf, siteName, visible } from "../text.js";
import { changeLibrary, pathOf } from "./library.js";
import { noteEditor } from "./note.js";
import { runnerPart } from "./runner.js";
import { wording } from "./wording.js";

/** @import { Item } from "./library.js" */
/** @typedef {{ line: string, status: string }} Row */

/** @type {Record<string, import("../icons.js").IconName>} */
const MARKS = { running: "arc", passed: "tick", failed: "cross" };

const EXPLANATIONS = {
  routine: "",
  playbook: "A playbook is advice for agents on this site. It is never run as it stands.",
  note: "Agents that work on this site are given this note.",
};

/** @param {Row} row */
function stepPart({ line, status }) {
  const element = h("li", { "data-status": status }, wording(line));
  const style = status === "running" ? "spinning" : "mark";
  if (status) element.append(h("span", { class: style, role: "img", "aria-label": status }, icon(MARKS[status])));
  return { element };
}

/**
 * @param {Item} first
 * @param {() => void} onDeleted
 */
export function itemPart(first, onDeleted) {
  let item = first;
  const { kind } = item;
  const result = outcome();
  const runner = kind === "routine" ? runnerPart(item) : undefined;
  const editor = kind === "note" ? noteEditor() : undefined;
  const deleting = confirmation(`Delete this ${kind}? This can’t be undone.`, `Delete ${kind}`, async () => {
    const reply = await changeLibrary("DELETE", pathOf(item));
    if (!reply.error) onDeleted();
    return reply;
  });

  const name = h("span", { class: "title" });
  const here = h("span", { class: "hint" }, "This site");
  const summary = h(
    "summary",
    {},
    h("span", { class: "spread" }, name, h("span", { class: "tag" }, capitalized(kind))),
    h("span", { class: "spread" }, h("span", { class: "origin" }, siteName(item.origin)), here),
  );
  const text = h("p", { class: "words prose" });
  const steps = h("ol", { class: "numbered" });
  const drawSteps = keyed(steps, (/** @type {Row} */ { line, status }, index) => `${index} ${status} ${line}`, stepPart);
  const actions = h(
    "div",
    { class: "buttons even" },
    ...(runner ? [button("Run", runner.open, "primary")] : []),
    ...(editor ? [button("Edit", () => editor.open(item.origin))] : []),
    button("Export", () => result.run(() => download(pathOf(item)))),
    button("Delete", deleting.ask, "danger"),
  );
  const form = runner ?? editor;
  const explanation = h("p", { class: "hint" }, EXPLANATIONS[kind]);
  const body = h(
    "div",
    { class: "stack" },
    editor ? text : steps,
    explanation,
    actions,
    result.element,
    deleting.element,
    ...(form ? [form.element] : []),
  );
  const element = h("details", { class: "item", "data-item": kind, "data-id": item.id }, summary, body);
  element.addEventListener("toggle", render);

  return {
    element,
    /** @param {Item} next */
    update(next) {
      item = next;
      const lines = item.lines ?? [];
      const isBusy = form?.isOpen();
      setText(name, oneLine(editor ? lines[0] : item.name));
      show(here, originOf(item.origin) === originOf(model.front?.url));
      if (editor) setText(text, visible(lines.join("\n")));
      else if (element.open) drawSteps(lines.map((line, index) => ({ line, status: runner?.statusOf(index) ?? "" })));
      show(text, !isBusy);
      show(explanation, EXPLANATIONS[kind] && !isBusy);
      show(actions, !isBusy);
      form?.update(item);
      deleting.update(`${element.open} ${isBusy}`);
      result.update(`${element.open}`);
    },
  };
}
