// Clipping the tab in front, and the projects that clips go into.
import { clipperPart } from "../clips/clipper.js";
import { projectPart } from "../clips/project.js";
import { readerPart } from "../clips/reader.js";
import { changeShelf, loadPatterns, loadShelf, shelf } from "../clips/shelf.js";
import { confirmation } from "../confirmation.js";
import { button, h, keyed, setText, show } from "../dom.js";
import { oneLine } from "../text.js";

export function clipsView() {
  let wasVisible = false;
  const reader = readerPart();
  const clipper = clipperPart(({ project, clip, unchanged }) => reader.open(project, clip, !unchanged));
  const problem = h("p", { class: "error", role: "alert" });
  const empty = h(
    "p",
    { class: "hint" },
    "None yet. A project is a folder of Markdown files. Clip a page again later to see what changed.",
  );
  const list = h("div", { class: "stack" });
  const draw = keyed(
    list,
    (/** @type {import("../clips/shelf.js").Project} */ { name }) => name,
    ({ name }) => projectPart(name, reader.open),
  );
  const erasing = confirmation("Erase what the hint has learned of every project? The clips stay.", "Erase", () =>
    changeShelf("DELETE", "hints"),
  );
  const erase = button("Erase all hints", erasing.ask, "link");
  const folder = h("span", { class: "origin" });
  const overview = h(
    "div",
    { class: "stack loose" },
    clipper.element,
    h(
      "div",
      { class: "stack" },
      h("div", { class: "spread" }, h("h2", { class: "label" }, "Projects"), erase),
      erasing.element,
      problem,
      empty,
      list,
      h("p", { class: "hint" }, "Kept in ", folder),
    ),
  );

  // The files are the person's to change, in other programs.
  const reload = () => Promise.all([loadShelf(), loadPatterns()]);
  addEventListener("focus", () => wasVisible && reload());

  return {
    name: "Clips",
    element: h("div", {}, overview, reader.element),
    /** @type {typeof clipper.offer} */
    offer(kind, project) {
      reader.close();
      clipper.offer(kind, project);
    },
    /** @type {import("../navigation.js").View["update"]} */
    update(state, visible) {
      if (visible && !wasVisible) reload();
      wasVisible = visible;
      clipper.update(state, visible && !reader.isOpen());
      if (!visible) return;
      reader.update();
      show(overview, !reader.isOpen());
      setText(problem, shelf.problem);
      setText(folder, oneLine(shelf.folder));
      show(empty, shelf.projects?.length === 0);
      show(erase, shelf.patterns?.projects.length);
      draw(shelf.projects ?? []);
      erasing.update("all");
    },
  };
}
