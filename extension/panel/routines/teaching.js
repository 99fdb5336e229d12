// The lesson that is being recorded, or waits for review. It belongs to the panel, and not to a view.
import { stream } from "../api.js";
import { placeOf, request, TAB_CLOSED } from "../link.js";
import { render } from "../model.js";

/**
 * @typedef {{ do: string, arguments?: object, line: string }} LessonStep
 *
 * @typedef {object} Lesson
 * @property {string} origin
 * @property {LessonStep[]} steps
 * @property {import("./library.js").Parameter[] | null} parameters
 * @property {string[] | null} warnings
 */

export const teaching = {
  /** @type {Lesson | undefined} */
  lesson: undefined,
  /** The recording's name on the bus. */
  caller: "",
  isRecording: false,
  /** Why it ended, unless the person pressed Finish. */
  interruption: "",
};

/** A stream that breaks looks the same either way. */
const CUT_OFF = "the panel was closed, or lost its connection";

let wasFinished = false;

/** Closing the panel ends a recording, so a copy waits in the browser's memory for this window's next panel. */
const storageKey = chrome.windows.getCurrent().then(({ id }) => `lesson ${id}`);

/** @param {Partial<typeof teaching>} change */
async function update(change) {
  Object.assign(teaching, change);
  render();
  const { lesson, isRecording, interruption } = teaching;
  await chrome.storage.session.set({
    [await storageKey]: { lesson, interruption: isRecording ? CUT_OFF : interruption },
  });
}

export async function restoreLesson() {
  const key = await storageKey;
  Object.assign(teaching, (await chrome.storage.session.get(key))[key]);
  render();
}

/**
 * Answers when the recording is over, with an error only if it never began.
 * @param {import("../model.js").Tab | undefined} shown
 */
export async function teach(shown) {
  const tab = await placeOf(shown);
  if (!tab) return TAB_CLOSED;
  wasFinished = false;
  let reason = "";
  const reply = await stream("POST", "lesson", { body: { tab } }, (events) => {
    const { caller, lesson, ended } = events.at(-1);
    reason = ended;
    update({ caller, lesson, isRecording: true });
  });
  if (!teaching.isRecording) return reply;
  update({ isRecording: false, interruption: wasFinished ? "" : reason || CUT_OFF });
  return {};
}

/** @param {string} caller */
export function finish(caller) {
  if (caller === teaching.caller) wasFinished = true;
  return request({ type: "stop", caller });
}

/** @param {number} index */
export function removeStep(index) {
  if (!teaching.lesson) return;
  const steps = teaching.lesson.steps.toSpliced(index, 1);
  const used = JSON.stringify(steps);
  const parameters = (teaching.lesson.parameters ?? []).filter(({ name }) => used.includes(`\${${name}}`));
  update({ lesson: { ...teaching.lesson, steps, parameters } });
}

export function discardLesson() {
  update({ lesson: undefined, interruption: "" });
}
