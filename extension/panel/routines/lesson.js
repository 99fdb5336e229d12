// A lesson's steps as they are recorded, and then its review.
import { button, field, h, idOf, keyed, onEnter, setText, show, showText } from "../dom.js";
import { guard } from "../guard.js";
import { iconButton } from "../icons.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { sentence, siteName } from "../text.js";
import { changeLibrary } from "./library.js";
import { noteEditor } from "./note.js";
import { discardLesson, removeStep, teaching } from "./teaching.js";
import { wording } from "./wording.js";

/** @typedef {{ line: string, index: number }} Row */

function stepList() {
  const element = h("ol", { class: "numbered", "aria-label": "Recorded steps", tabindex: "-1" });

  /** @param {Row} row */
  function rowPart({ line, index }) {
    const words = wording(line);
    const remove = iconButton("Remove", "cross", () => {
      // Never the next step's button: a second press of Enter must not remove that too.
      element.focus({ preventScroll: true });
      removeStep(index);
    });
    remove.setAttribute("aria-describedby", idOf(words));
    return {
      element: h("li", { "data-lesson-step": "" }, words, remove),
      update() {
        show(remove, index > 0 && !teaching.isRecording);
        guard(remove, `${teaching.lesson?.steps.length}`);
      },
    };
  }

  const draw = keyed(element, (/** @type {Row} */ { line, index }) => `${index} ${line}`, rowPart);
  return { element, update: () => draw(teaching.lesson?.steps.map(({ line }, index) => ({ line, index })) ?? []) };
}

/** @param {(savedId?: string) => void} onClosed */
export function lessonPart(onClosed) {
  const result = outcome();

  /** @param {string} [savedId] */
  function close(savedId) {
    name.value = "";
    discardLesson();
    onClosed(savedId);
  }

  async function saveRoutine() {
    const reply = await changeLibrary("POST", "routines", { name: name.value.trim(), lesson: teaching.lesson });
    if (!reply.error) close(reply.result.id);
    return reply;
  }

  const heading = h("h2");
  const site = h("p", { class: "origin" });
  const guidance = h("p", { class: "hint" }, "Do the chore in the tab, then press Finish. Leaving the site ends the recording.");
  const interruption = h("p", { class: "warning", role: "status" });
  const name = h("input", { type: "text", autocomplete: "off" });
  name.addEventListener("input", render);
  onEnter(name, () => save.click());
  const naming = field("Routine name", name);
  const steps = stepList();
  const warnings = h("ul", { class: "stack tight", "aria-label": "Not recorded" });
  const drawWarnings = keyed(
    warnings,
    (/** @type {string} */ warning) => warning,
    (warning) => ({ element: h("li", { class: "warning" }, sentence(warning)) }),
  );
  const note = noteEditor(close);
  const save = button("Save routine", () => result.run(saveRoutine), "primary");
  const discard = button("Discard", () => close(), "danger");
  const instead = button("Save a note instead", () => note.open(teaching.lesson?.origin ?? ""));
  const choices = h("div", { class: "stack" }, save, result.element, h("div", { class: "buttons grown" }, instead, discard));
  const element = h(
    "section",
    { class: "stack", "aria-labelledby": idOf(heading) },
    h("div", {}, heading, site),
    guidance,
    interruption,
    naming,
    steps.element,
    warnings,
    h("p", { class: "hint" }, "Nothing that you typed is kept. Each text becomes a parameter, which is asked for at each run."),
    choices,
    note.element,
  );
  let shownSteps = 0;

  return {
    element,
    /** @param {boolean} visible */
    update(visible) {
      const { lesson, isRecording } = teaching;
      const isReview = Boolean(lesson) && !isRecording;
      const isNewReview = isReview && !element.hasAttribute("data-review");
      show(element, lesson);
      element.toggleAttribute("data-review", isReview);
      setText(heading, isReview ? "Review the recording" : "Teaching");
      setText(site, siteName(lesson?.origin));
      show(guidance, !isReview);
      const why = isReview && sentence(teaching.interruption);
      showText(interruption, why ? `The recording has ended. ${why} The steps so far are kept here.` : "");
      show(naming, isReview && !note.isOpen());
      show(choices, isReview && !note.isOpen());
      steps.update();
      drawWarnings(lesson?.warnings ?? []);
      note.update();
      save.disabled = !name.value.trim();
      guard(discard, `${choices.hidden}`);
      const count = lesson?.steps.length ?? 0;
      result.update(`${name.value} ${count}`);
      if (visible && isRecording && count > shownSteps) steps.element.lastElementChild?.scrollIntoView({ block: "nearest" });
      shownSteps = count;
      if (visible && isNewReview) name.focus();
    },
  };
}
