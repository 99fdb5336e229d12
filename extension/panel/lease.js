// One lent tab: who has it, for how long, and the buttons that keep the person in charge.
import { warningMs } from "../protocol.js";
import { approvalPart } from "./approval.js";
import { button, h, idOf, setText, show, showText } from "./dom.js";
import { guard } from "./guard.js";
import { lend, request } from "./link.js";
import { model, tabAt } from "./model.js";
import { callerLine, goTo, isLendable, outcome, siteWarning, tabLine } from "./parts.js";
import { countdown, oneLine, originOf, sentence, siteName } from "./text.js";

/** @import { Lease } from "../protocol.js" */

const STATES = { active: "Lent", paused: "Paused", expired: "Expired" };

/**
 * @param {Lease} first
 * @param {"full" | "compact" | "own"} [form] A chat leaves pausing and approvals to the Tab view, and doesn't name itself.
 */
export function leasePart(first, form = "full") {
  const compact = form !== "full";
  let lease = first;
  /** @type {import("./model.js").Tab | undefined} */
  let tab;

  const result = outcome();
  // Apart from the rest, so that Stop never waits for another reply.
  const stopping = outcome();
  const extend = button("Extend", () => result.run(() => request({ type: "extend", lease: lease.id })));
  const pause = button("Pause", () => result.run(() => request({ type: "pause", lease: lease.id })));
  const resume = button("Resume", () => result.run(() => lend(lease.caller, tab)), "primary");
  const stop = button("Stop", () => stopping.run(() => request({ type: "stop", caller: lease.caller })), "danger");
  const go = button("Go to tab", () => tab && goTo(tab.id), "link");

  const tag = h("span");
  const clock = h("span", { class: "clock", role: "timer", title: "Time left" });
  const caller = callerLine();
  const title = h("p", { class: "title" });
  const origin = h("p", { class: "origin" });
  const reason = h("p", { class: "scroll" });
  const now = tabLine();
  const whereabouts = h("div", { class: "offer" }, h("p", { class: "label" }, "The tab is now at"), now.element);
  const moved = siteWarning("Resume lends it on a different site:");
  const ending = h("p", { class: "warning", role: "status" });
  const approval = approvalPart(lease.id);
  const unasked = h("p", { class: "warning" }, "The agent acts here as you, without asking.");
  const standing = h("p", { class: "state" }, tag, clock);
  const lapse = [reason, whereabouts, moved.element];
  const notes = [result.element, stopping.element, ending];
  const element = h("section", {
    class: compact ? "lease compact stack tight" : "lease stack",
    "data-lease": lease.id,
    "aria-labelledby": `${idOf(tag)} ${idOf(origin)}`,
  });
  if (compact) {
    element.append(h("div", { class: "spread wrapping" }, standing, h("div", { class: "buttons" }, extend, resume, stop)));
    element.append(
      h("div", { class: "spread" }, origin, go),
      ...(form === "own" ? [] : [caller.element]),
      ...lapse,
      ...notes,
      unasked,
    );
  } else {
    element.append(h("div", { class: "spread" }, standing, go), h("div", {}, title, origin, caller.element), ...lapse);
    element.append(h("div", { class: "buttons even" }, extend, pause, resume, stop), ...notes, approval.element, unasked);
  }

  return {
    element,
    /** @param {Lease} next */
    update(next) {
      lease = next;
      tab = tabAt(lease.tab);
      const { state } = model.snapshot;
      const active = lease.state === "active";
      const left = lease.endsAt - Date.now();
      const soon = active && state !== null && left < warningMs(state);
      const site = originOf(tab?.url);

      element.dataset.state = lease.state;
      setText(tag, STATES[lease.state] ?? lease.state);
      tag.className = active ? "tag amber" : "tag";
      showText(clock, lease.state === "expired" ? "" : countdown(left) + (compact ? "" : " left"));
      show(go, tab && tab !== model.front);
      showText(title, active && tab !== model.front ? oneLine(tab?.title) : "");
      setText(origin, siteName(lease.origin));
      caller.update(lease.caller);
      showText(reason, active ? "" : sentence(lease.reason));
      show(whereabouts, !active);
      now.update(tab);
      moved.update(!active && site !== originOf(lease.origin) && site);
      setText(ending, soon ? "This lease ends soon. Extend it to give the agent more time." : "");

      const hadFocus = document.activeElement === pause || document.activeElement === resume;
      // An expired lease comes back by Resume, which shows where the tab has got to.
      show(extend, lease.state !== "expired");
      extend.className = soon ? "primary" : "";
      show(pause, active);
      show(resume, !active);
      resume.disabled = !isLendable(tab);
      if (hadFocus && document.activeElement?.hasAttribute("hidden")) {
        element.tabIndex = -1;
        element.focus({ preventScroll: true });
      }
      guard(resume, active ? "" : `${tab?.id} ${site}`);
      result.update(`${lease.state} ${tab?.url}`);
      stopping.update();
      approval.update(lease);
      show(unasked, lease.approve === "never");
    },
  };
}
