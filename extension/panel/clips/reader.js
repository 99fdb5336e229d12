// One clip: any of its versions, or what changed between two.
import { api } from "../api.js";
import { build } from "../chat/markdown.js";
import { confirmation } from "../confirmation.js";
import { differences } from "../diff.js";
import { button, field, h, keyedOptions, setText, show } from "../dom.js";
import { render } from "../model.js";
import { moment, oneLine, sentence } from "../text.js";
import { changeShelf, shelf, withQuery } from "./shelf.js";

export function readerPart() {
  let place = { project: "", clip: "" };
  let file = "";
  let since = "";
  let loaded = "";

  const found = () => shelf.projects?.find(({ name }) => name === place.project)?.clips.find(({ id }) => id === place.clip);

  /** @param {string} path */
  async function load(path) {
    loaded = path;
    const { result, error } = await api("GET", path);
    if (loaded !== path) return;
    if (error) body.replaceChildren(h("p", { class: "error", role: "alert" }, sentence(error.message)));
    else if (result.blocks) body.replaceChildren(build({ tag: "span", children: result.blocks }));
    else if (!result.diff) body.replaceChildren(h("p", { class: "hint" }, "The two read the same."));
    else body.replaceChildren(...differences(result.diff.slice(result.diff.indexOf("\n@@") + 1)));
    if (result?.blocks) body.firstElementChild?.classList.add("markdown");
  }

  function close() {
    place = { project: "", clip: "" };
    render();
  }

  const back = button("", close, "link clipped");
  back.ariaLabel = "Back to the projects";
  const title = h("h2");
  const source = h("a", { class: "origin", target: "_blank", rel: "noreferrer noopener" });
  const details = h("p", { class: "hint" });
  const [versions, earlier] = [h("select"), h("select")];
  const [drawVersions, drawEarlier] = [keyedOptions(versions), keyedOptions(earlier)];
  const choosers = h("div", { class: "buttons even choosers" }, field("Version", versions), field("Changes since", earlier));
  choosers.addEventListener("change", () => {
    [file, since] = [versions.value, earlier.value];
    render();
  });
  const body = h("div", { class: "stack tight clip-text" });
  const deletingOne = confirmation("Delete this version? This can’t be undone.", "Delete it", () =>
    changeShelf("DELETE", withQuery("clips", { ...place, file })),
  );
  const deletingAll = confirmation("Delete this clip, with any versions? This can’t be undone.", "Delete it", () =>
    changeShelf("DELETE", withQuery("clips", place)),
  );
  const deleteOne = button("Delete version", deletingOne.ask, "small danger");
  const element = h(
    "div",
    { class: "stack reader" },
    h(
      "div",
      { class: "spread" },
      back,
      h("div", { class: "buttons" }, deleteOne, button("Delete clip", deletingAll.ask, "small danger")),
    ),
    deletingOne.element,
    deletingAll.element,
    h("div", {}, title, source, details),
    choosers,
    body,
  );

  return {
    element,
    close,
    isOpen: () => Boolean(found()),
    /**
     * @param {string} project
     * @param {string} clip
     * @param {boolean} [showsChanges]
     */
    open(project, clip, showsChanges) {
      place = { project, clip };
      [file, since, loaded] = ["", (showsChanges && found()?.versions.at(-2)?.file) || "", ""];
      body.replaceChildren();
      render();
      back.focus();
    },
    update() {
      const clip = found();
      show(element, clip);
      deletingAll.update(JSON.stringify(place));
      if (!clip) {
        place = { project: "", clip: "" };
        return;
      }
      const options = clip.versions.map((each, index) => ({
        value: each.file,
        name: `${index + 1} · ${moment(Date.parse(each.date))}`,
      }));
      const at = options.findIndex(({ value }) => value === file);
      const version = clip.versions.at(at) ?? clip.versions[0];
      const before = options.slice(0, at);
      [file, since] = [version.file, before.some(({ value }) => value === since) ? since : ""];
      drawVersions(options.toReversed());
      drawEarlier([{ value: "", name: "Whole text" }, ...before.toReversed()]);
      if (versions.value !== file) versions.value = file;
      if (earlier.value !== since) earlier.value = since;
      for (const control of [choosers, deleteOne]) show(control, options.length > 1);
      setText(back, `‹ ${oneLine(place.project)}`);
      setText(title, oneLine(clip.title) || "Untitled");
      setText(source, oneLine(clip.source));
      if (source.getAttribute("href") !== clip.source) source.href = clip.source;
      setText(details, `${moment(Date.parse(version.date))} · ${oneLine(file)}`);
      deletingOne.update(`${place.project} ${file}`);
      const path = withQuery("clips/version", { ...place, file, since });
      if (path !== loaded) load(path);
    },
  };
}
