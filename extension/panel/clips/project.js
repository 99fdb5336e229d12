// One project, which opens to list its clips.
import { confirmation } from "../confirmation.js";
import { button, h, keyed, setText, show, showText } from "../dom.js";
import { render } from "../model.js";
import { counted, hostOf, moment, oneLine } from "../text.js";
import { changeShelf, withQuery } from "./shelf.js";

/** @import { Clip, Project } from "./shelf.js" */

/** @param {() => void} open */
function clipRow(open) {
  const title = h("span", { class: "title" });
  const host = h("span", { class: "clipped" });
  const date = h("time");
  const tag = h("span", { class: "tag" });
  const opener = button("", open, "clip-row");
  opener.append(h("span", { class: "spread" }, title, tag), h("span", { class: "spread hint" }, host, date));
  return {
    element: h("li", {}, opener),
    /** @param {Clip} clip */
    update({ kind, title: words, source, versions }) {
      opener.ariaLabel = `${kind === "selection" ? "Selection from " : ""}${oneLine(words) || "Untitled"}`;
      setText(title, oneLine(words) || "Untitled");
      setText(host, hostOf(source));
      setText(date, moment(Date.parse(versions[versions.length - 1].date)));
      showText(tag, kind === "selection" ? "Selection" : versions.length > 1 ? counted(versions.length, "version") : "");
    },
  };
}

/**
 * @param {string} project
 * @param {(project: string, clip: string) => void} open
 */
export function projectPart(project, open) {
  const count = h("span", { class: "hint" });
  const rows = h("ul");
  const draw = keyed(
    rows,
    (/** @type {Clip} */ { id }) => id,
    ({ id }) => clipRow(() => open(project, id)),
  );
  const problems = h("p", { class: "warning prose" });
  const erasing = confirmation("Erase what the hint has learned of this project? Its clips stay.", "Erase", () =>
    changeShelf("DELETE", withQuery("hints", { project })),
  );
  const deleting = confirmation("Delete this project’s clips, with all their versions? This can’t be undone.", "Delete all", () =>
    changeShelf("DELETE", withQuery("clips", { project })),
  );
  const element = h(
    "details",
    { class: "item", "data-project": project },
    h(
      "summary",
      { "aria-label": oneLine(project) },
      h("span", { class: "spread" }, h("span", { class: "title" }, oneLine(project)), count),
    ),
    h(
      "div",
      { class: "stack" },
      rows,
      problems,
      h(
        "div",
        { class: "buttons even" },
        button("Erase hints", erasing.ask, "small"),
        button("Delete project", deleting.ask, "small danger"),
      ),
      erasing.element,
      deleting.element,
    ),
  );
  element.addEventListener("toggle", render);

  return {
    element,
    /** @param {Project} now */
    update(now) {
      setText(count, counted(now.clips.length, "clip"));
      show(rows, now.clips.length);
      draw(element.open ? now.clips : []);
      showText(problems, now.problems.map((problem) => oneLine(problem)).join("\n"));
      for (const question of [erasing, deleting]) question.update(`${element.open}`);
    },
  };
}
