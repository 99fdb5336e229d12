// Clips the tab in front, or its selection, into a project.
import { button, field, h, keyedOptions, setText, show, showText } from "../dom.js";
import { guard } from "../guard.js";
import { placeOf, TAB_CLOSED } from "../link.js";
import { model, render } from "../model.js";
import { isLendable, outcome, tabLine } from "../parts.js";
import { oneLine } from "../text.js";
import { changeShelf, shelf } from "./shelf.js";

/** @typedef {{ project: string, clip: string, file: string, version: number, unchanged: boolean }} Added */

/** No folder can have this name. */
const NEW_PROJECT = "/new";

/**
 * @param {string} kind
 * @param {Added} added
 */
function wordsFor(kind, { project, version, unchanged }) {
  const name = `“${oneLine(project)}”`;
  if (kind === "selection") return unchanged ? `${name} has that selection already.` : `Clipped the selection into ${name}.`;
  if (unchanged) return `Unchanged since version ${version}, so none was added.`;
  return version > 1 ? `Changed. Saved as version ${version}.` : `Clipped the page into ${name}.`;
}

/** @param {(added: Added) => void} view */
export function clipperPart(view) {
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  /** @type {{ kind: string, url?: string, added: Added } | undefined} */
  let last;
  let chosen = "";
  const result = outcome();
  const line = tabLine();
  const projects = h("select");
  const drawProjects = keyedOptions(projects);
  const name = h("input", { type: "text", placeholder: "Kitchen renovation" });
  const [choosing, naming] = [field("Project", projects), field("New project’s name", name)];
  projects.addEventListener("change", () => {
    chosen = projects.value;
    render();
  });

  /** @param {string} kind */
  function clip(kind) {
    return result.run(async () => {
      const [shown, project] = [tab, projects.value === NEW_PROJECT ? name.value : projects.value];
      last = undefined;
      render();
      const place = await placeOf(shown);
      const reply = place ? await changeShelf("POST", "clips", { project, kind, tab: place }) : TAB_CLOSED;
      if (reply.result) [last, chosen, name.value] = [{ kind, url: shown?.url, added: reply.result }, reply.result.project, ""];
      return reply;
    });
  }

  /** @type {Record<string, HTMLButtonElement>} */
  const buttons = {
    page: button("Clip page", () => clip("page"), "primary"),
    selection: button("Clip selection", () => clip("selection")),
  };
  const said = h("span");
  const done = h(
    "div",
    { class: "done spread", role: "status" },
    said,
    button("View", () => last && view(last.added), "link"),
  );
  const hint = h("p", { class: "hint" });
  const element = h(
    "div",
    { class: "stack clipper" },
    h("div", {}, h("h2", { class: "label" }, "This tab"), line.element),
    choosing,
    naming,
    h("div", { class: "buttons even" }, ...Object.values(buttons)),
    result.element,
    done,
    hint,
  );

  return {
    element,
    /**
     * Readies a clip, which still takes the person's press.
     * @param {string} kind
     * @param {string} [project]
     */
    offer(kind, project = chosen) {
      chosen = project;
      render();
      (naming.hidden ? buttons[kind] : name).focus();
    },
    /**
     * @param {import("../../protocol.js").State} state
     * @param {boolean} visible
     */
    update(state, visible) {
      tab = model.front;
      line.update(tab);
      const names = (shelf.projects ?? []).map((project) => project.name);
      drawProjects([...names.map((value) => ({ value, name: oneLine(value) })), { value: NEW_PROJECT, name: "New project…" }]);
      const wanted = [...names, NEW_PROJECT].includes(chosen) ? chosen : (names[0] ?? NEW_PROJECT);
      if (projects.value !== wanted) projects.value = wanted;
      show(choosing, names.length);
      show(naming, wanted === NEW_PROJECT);
      for (const control of Object.values(buttons)) {
        control.disabled = !isLendable(tab) || !state.chrome.connected || !shelf.projects;
        guard(control, visible ? `${tab?.id} ${tab?.url}` : "");
      }
      if (last?.url !== tab?.url) last = undefined;
      show(done, last);
      setText(said, last ? wordsFor(last.kind, last.added) : "");
      showText(hint, isLendable(tab) ? "" : "Only a web page can be clipped.");
      result.update(`${tab?.id} ${tab?.url}`);
    },
  };
}
