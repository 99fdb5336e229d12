// Says that the page in front may belong to a project. The server hears nothing until the person opens it.
import { api } from "../api.js";
import { confirmation } from "../confirmation.js";
import { button, h, setText, show } from "../dom.js";
import { guard } from "../guard.js";
import { icon } from "../icons.js";
import { model, render } from "../model.js";
import { outcome } from "../parts.js";
import { oneLine } from "../text.js";
import { matchOf } from "./match.js";
import { changeShelf, loadPatterns, shelf, withQuery } from "./shelf.js";

/** @param {(project: string) => void} openClips */
export function projectHint(openClips) {
  /** @type {import("./match.js").Match | undefined} */
  let match;
  /** @type {typeof shelf.patterns} */
  let patterns;
  /** @type {string | undefined} */
  let token;
  let url = "";
  let isOpen = false;
  let project = "";
  const result = outcome();

  async function toggle() {
    [isOpen, project] = [!isOpen, ""];
    render();
    if (!isOpen) return;
    const { id } = match ?? {};
    const reply = await result.run(() => api("GET", `hints/${id}`));
    if (id === match?.id) project = reply?.result?.project ?? "";
    // The command line or another window may have changed them.
    loadPatterns();
    render();
  }

  /** @param {string} answer */
  async function say(answer) {
    const reply = await result.run(() => changeShelf("POST", "hints", { project, url, answer }));
    if (reply?.result) isOpen = false;
    render();
  }

  async function rematch() {
    const [askedUrl, askedPatterns] = [url, patterns];
    const found = patterns && (await matchOf(url, patterns));
    if (askedUrl !== url || askedPatterns !== patterns) return;
    if (found?.id !== match?.id) isOpen = false;
    match = found;
    render();
  }

  const words = h("span", { class: "clipped" });
  const opener = button("", toggle, "project-hint");
  opener.append(icon("folder"), words);
  const lead = h("span");
  const name = h("strong", {}, h("bdi"));
  const confirm = button("It belongs", () => say("confirm"), "primary small");
  const notPage = button("Not this page", () => say("reject-page"), "small");
  const notPlace = button("Not this part", () => say("reject-place"), "small");
  notPlace.title = "Stop hinting at this project in this part of the site";
  const erasing = confirmation("Erase what was learned of this project? Its clips stay.", "Erase", () =>
    changeShelf("DELETE", withQuery("hints", { project })),
  );
  const clipIt = () => {
    isOpen = false;
    openClips(project);
  };
  const choices = h(
    "div",
    { class: "stack" },
    h("p", {}, lead, name),
    h("div", { class: "buttons grown" }, confirm, notPage, notPlace),
    h("div", { class: "spread" }, button("Clip it…", clipIt, "link"), button("Erase what was learned", erasing.ask, "link")),
    erasing.element,
  );
  const sheet = h("section", { class: "project-sheet stack", "aria-label": "Project hint" }, choices, result.element);

  return {
    opener,
    sheet,
    update() {
      if (token !== model.snapshot.token) {
        token = model.snapshot.token;
        shelf.patterns = undefined;
        if (token) loadPatterns();
      }
      const front = model.front?.url ?? "";
      if (front !== url || patterns !== shelf.patterns) {
        if (front !== url) [match, isOpen] = [undefined, false];
        [url, patterns] = [front, shelf.patterns];
        rematch();
      }
      show(opener, match);
      opener.ariaExpanded = `${isOpen}`;
      setText(words, match?.isKnown ? "In a project" : "Fits a project?");
      show(sheet, isOpen);
      show(choices, project);
      setText(lead, match?.isKnown ? "This page is in " : "This page may belong to ");
      setText(/** @type {Element} */ (name.firstChild), isOpen ? oneLine(project) : "");
      for (const control of [confirm, notPlace]) show(control, !match?.isKnown);
      for (const control of [confirm, notPage, notPlace]) guard(control, isOpen ? `${project} ${url}` : "");
      erasing.update(`${isOpen} ${project}`);
      result.update(`${isOpen}`);
    },
  };
}
