// Asks for a routine's parameters, starts it, and says how it went.
import { button, field, h, idOf, keyed, onEnter, setText, show, showText } from "../dom.js";
import { guard, watchingMoves } from "../guard.js";
import { model, render, tabAt } from "../model.js";
import { counted, oneLine, originOf, visible } from "../text.js";
import { Replay } from "./replay.js";
import { wording } from "./wording.js";

/** @import { Item, Parameter } from "./library.js" */

/**
 * @param {Replay} replay
 * @param {number} count
 */
function verdict({ status, steps, wasStopped }, count) {
  if (status === "passed") return `Done: ${counted(count, "step")} passed.`;
  const place = `step ${steps.length} of ${count}`;
  if (status === "running") return steps.length ? `Running ${place}…` : "Starting…";
  if (!steps.length) return "It didn’t start.";
  return wasStopped ? `You stopped it at ${place}.` : `Failed at ${place}.`;
}

/**
 * @param {Parameter} parameter
 * @param {() => void} submit
 */
function parameterPart({ name, about }, submit) {
  const input = h("input", { type: "text", autocomplete: "off", "data-parameter": name });
  onEnter(input, submit);
  return { element: field(oneLine(about || name), input) };
}

/** @param {Item} first */
export function runnerPart(first) {
  let routine = first;
  let isOpen = false;
  /** @type {Replay | undefined} */
  let replay;
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  /** @type {Element | null} */
  let opener = null;
  let shownProgress = "";

  async function begin() {
    const values = Object.fromEntries(
      [...fields.querySelectorAll("input")].map(({ dataset, value }) => [dataset.parameter, value]),
    );
    replay = new Replay();
    render();
    report.focus();
    await replay.run(routine, values, tab);
    if (document.activeElement === document.body) report.focus();
  }

  function close() {
    isOpen = false;
    replay = undefined;
    render();
    if (opener instanceof HTMLElement) opener.focus();
  }

  const fields = h("div", { class: "stack" });
  const drawFields = keyed(
    fields,
    (/** @type {Parameter} */ { name, about }) => `${name} ${about}`,
    (parameter) => parameterPart(parameter, () => start.click()),
  );
  const terms = h("p", { class: "hint" });
  const start = button("Start", begin, "primary");
  start.setAttribute("aria-describedby", idOf(terms));
  const form = h("div", { class: "stack" }, fields, terms, h("div", { class: "buttons even" }, start, button("Close", close)));
  const status = h("strong", { role: "status" });
  const stop = button("Stop", () => replay?.stop(), "danger small");
  const failedStep = h("p");
  const drawFailedStep = keyed(
    failedStep,
    (/** @type {string} */ line) => line,
    (line) => ({ element: wording(line) }),
  );
  const problem = h("pre", { class: "scroll words" });
  const report = h(
    "div",
    { class: "replay stack tight", tabindex: "-1" },
    h("div", { class: "spread" }, status, stop),
    failedStep,
    problem,
  );
  const element = h("div", { class: "stack" }, report, form);

  return {
    element,
    isOpen: () => isOpen,
    /** @param {number} index */
    statusOf: (index) => replay?.steps[index] ?? "",
    open() {
      isOpen = true;
      opener = document.activeElement;
      render();
      (fields.querySelector("input") ?? start).focus();
    },
    /** @param {Item} next */
    update(next) {
      routine = next;
      const isRunning = replay?.status === "running";
      tab = originOf(model.front?.url) === originOf(routine.origin) ? model.front : undefined;
      show(element, isOpen);
      show(form, !isRunning);
      drawFields(isOpen ? (routine.parameters ?? []) : []);
      const isLent = model.snapshot.state?.leases.some((lease) => tabAt(lease.tab) === tab);
      const lends = `Start lends the tab in front to this routine until it ends.${isLent ? " Whoever has it now loses it." : ""}`;
      setText(terms, tab ? lends : "The tab in front is on another site, so you will be asked to open a new one.");
      guard(start, isOpen && !isRunning ? `lend ${tab?.id}` : "");

      show(report, replay);
      show(stop, isRunning);
      // Cards are drawn after this and take room from the view, which would push Stop out of sight.
      const progress = replay ? `${replay.status} ${isRunning && model.snapshot.state?.cards.length}` : "";
      if (progress !== shownProgress) queueMicrotask(() => watchingMoves(() => report.scrollIntoView({ block: "nearest" })));
      shownProgress = progress;
      if (!replay) return report.removeAttribute("data-replay");
      const hasFailed = replay.status === "failed" && !replay.wasStopped;
      report.dataset.replay = replay.status;
      setText(status, verdict(replay, routine.lines?.length ?? 0));
      const line = hasFailed && routine.lines?.[replay.steps.length - 1];
      drawFailedStep(line ? [line] : []);
      show(failedStep, line);
      showText(problem, hasFailed ? visible(replay.problem) : "");
    },
  };
}
