// Says above every view that a tab is being recorded, or that a recording has ended and waits for review.
import { isRecording, warningMs } from "../../protocol.js";
import { button, h, keyed, setText, show, showText } from "../dom.js";
import { model } from "../model.js";
import { outcome } from "../parts.js";
import { countdown, counted, sentence, siteName } from "../text.js";
import { finish, teaching } from "./teaching.js";

/** @import { Lease } from "../../protocol.js" */

/**
 * @param {Lease} first
 * @param {() => void} openReview
 */
function recordingPart({ caller, origin }, openReview) {
  const isOurs = () => caller === teaching.caller;
  const result = outcome();
  const count = h("span", { role: "status" });
  const clock = h("span", { role: "timer" });
  const end = button("Finish", () => {
    result.run(() => finish(caller));
    if (isOurs()) openReview();
  });
  const words = h(
    "div",
    {},
    h("p", {}, h("strong", {}, "Recording"), " · ", count, clock),
    h("p", { class: "origin" }, siteName(origin)),
  );
  return {
    element: h(
      "div",
      { class: "recording stack tight", "data-recording": "" },
      h("div", { class: "spread" }, words, end),
      result.element,
    ),
    /** @param {Lease} lease */
    update({ endsAt }) {
      const { state } = model.snapshot;
      const left = endsAt - Date.now();
      setText(count, isOurs() ? counted(teaching.lesson?.steps.length ?? 0, "step") : "from another window");
      showText(clock, state && left < warningMs(state) ? ` · ${countdown(left)} left` : "");
      result.update();
    },
  };
}

/** @param {() => void} openReview */
export function recordingBar(openReview) {
  // Drawn from the leases, so that the panel of another window shows it too.
  const recordings = h("div");
  const draw = keyed(
    recordings,
    (/** @type {Lease} */ { id }) => id,
    (lease) => recordingPart(lease, openReview),
  );
  const why = h("p", { role: "status" });
  const waiting = h("div", { class: "warning banner spread", "data-unsaved": "" }, why, button("Review", openReview, "small"));

  return {
    element: h("aside", { class: "teaching", "aria-label": "Teach mode" }, recordings, waiting),
    /** @param {boolean} isReviewShown */
    update(isReviewShown) {
      const { state } = model.snapshot;
      draw(state?.leases.filter((lease) => isRecording(state, lease)) ?? []);
      show(waiting, state && teaching.lesson && !teaching.isRecording && !isReviewShown);
      setText(why, waiting.hidden ? "" : `A recording isn’t saved yet. ${sentence(teaching.interruption)}`);
    },
  };
}
