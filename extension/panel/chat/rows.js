// The rows of a conversation: questions, answers, notes, and a step for each tool call with its result.
import { h, setText, showText, withCode } from "../dom.js";
import { watchingMoves } from "../guard.js";
import { icon, iconButton, relabel } from "../icons.js";
import { passage } from "../steps.js";
import { oneLine, sentence } from "../text.js";
import { attachmentLabel, contentParts, expandable } from "./content.js";
import { build, spoken } from "./markdown.js";
import { readAloudButton } from "./speech.js";
import { describeCall, parseArguments } from "./tool-words.js";

/** @import { Chat } from "./chat.js" */
/** @import { Call, Entry } from "./shapes.js" */
/** @typedef {{ key: string, entry?: Entry, call?: Call, result?: Entry, underWay?: boolean }} Row */

const COPIED_MS = 1500;
const STEP_ICONS = /** @type {const} */ ({ running: "arc", done: "tick", failed: "cross" });

/**
 * @param {Entry[]} entries
 * @param {boolean} running
 */
export function rowsOf(entries, running) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {Row[]} Those of the latest answer: some providers use the same ids in each. */
  let steps = [];
  for (const entry of entries) {
    const key = `${entry.n}`;
    if (entry.kind === "tool") {
      const step = steps.find(({ call, result }) => !result && call?.id === entry.call);
      if (step) step.result = entry;
      else rows.push({ key, result: entry });
      continue;
    }
    if (entry.kind !== "assistant" || entry.text?.trim()) rows.push({ key, entry });
    if (entry.kind === "user" || entry.kind === "assistant") {
      steps = (entry.calls ?? []).map((call, index) => ({ key: `${key}.${index}`, call }));
      rows.push(...steps);
    }
  }
  for (const step of steps) step.underWay = running && !step.result;
  return rows;
}

/**
 * @param {Chat} chat
 * @param {Entry} entry
 */
function question(chat, { n, text = "", attachments = [] }) {
  const sent = attachments.map((attachment, index) => {
    const { element } = expandable(h("summary", {}, ...attachmentLabel(attachment)), async () => {
      const { result, error } = await chat.fullEntry(n);
      return { parts: contentParts(result?.attachments?.[index] ?? {}), error };
    });
    element.dataset.attachment = attachment.kind;
    return element;
  });
  return h("div", { class: "question" }, h("p", { class: "bubble", dir: "auto" }, text), ...sent);
}

/** @param {Entry} entry */
function answer({ text = "", blocks = [text], model, calls }) {
  const element = h("div", { class: "answer" }, h("div", { class: "markdown" }, ...blocks.map((block) => build(block))));
  const note = h("span", { class: "hint", role: "status" });
  const complain = (/** @type {string} */ words) => watchingMoves(() => setText(note, words));
  const copy = iconButton("Copy", "copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      relabel(copy, "Copied", "tick");
      setTimeout(relabel, COPIED_MS, copy, "Copy", "copy");
    } catch {
      complain("Chrome didn’t allow copying.");
    }
  });
  const read = readAloudButton(() => blocks.map(spoken).join(""), complain);
  const byline = h("span", { class: "hint byline clipped" }, oneLine(model));
  element.append(h("div", { class: calls?.length ? "actions passing" : "actions" }, copy, read, note, byline));
  return element;
}

/** @param {Call} call */
function argumentsPassage(call) {
  const parsed = parseArguments(call.arguments);
  return passage(oneLine(call.name), parsed ? JSON.stringify(parsed, null, 2) : (call.arguments ?? ""), "code");
}

/**
 * @param {Chat} chat
 * @param {Row} row
 */
function stepPart(chat, row) {
  const { call } = row;
  const { verb, subject } = call ? describeCall(call) : { verb: "An earlier step", subject: "" };
  const mark = h("span", { role: "img" });
  const code = h("span", { class: "tag red" });
  const words = h("span", { class: "clipped" }, verb, " ", h("bdi", { class: "subject" }, subject));
  const { element, refresh } = expandable(h("summary", {}, mark, words, code), async () => {
    const { result, error } = row.result ? await chat.fullEntry(row.result.n) : {};
    return { parts: [...(call ? [argumentsPassage(call)] : []), ...contentParts(result ?? {}, "Result")], error };
  });

  return {
    element,
    /** @param {Row} next */
    update(next) {
      const isSame = element.dataset.step && next.result?.n === row.result?.n && next.underWay === row.underWay;
      row = next;
      if (isSame) return;
      const failure = row.result ? (row.result.code ?? "") : row.underWay ? "" : "stopped";
      const state = failure ? "failed" : row.result ? "done" : "running";
      element.dataset.step = mark.ariaLabel = state;
      if (row.result) element.dataset.entry = "tool";
      mark.className = state === "running" ? "mark spinning" : "mark";
      mark.replaceChildren(icon(STEP_ICONS[state]));
      showText(code, oneLine(failure));
      if (element.open) refresh();
    },
  };
}

/**
 * @param {Chat} chat
 * @param {Row} row
 */
export function rowPart(chat, row) {
  const { entry } = row;
  if (!entry) return stepPart(chat, row);
  const note = () =>
    h("p", { class: entry.kind === "error" ? "error" : "aside" }, ...withCode(sentence(entry.text?.replace(/\s+/g, " "))));
  const element = entry.kind === "user" ? question(chat, entry) : entry.kind === "assistant" ? answer(entry) : note();
  element.dataset.entry = entry.kind;
  return { element };
}
