// One question from an agent, and the buttons that answer it.
import { fileChange } from "./diff.js";
import { button, h, idOf, onEnter, setText, show } from "./dom.js";
import { guard } from "./guard.js";
import { lend, request } from "./link.js";
import { isFramedCaller, model, tabAt } from "./model.js";
import { callerLine, goTo, isLendable, outcome, replacementWarning, siteWarning, tabLine } from "./parts.js";
import { passage, stepItem } from "./steps.js";
import { duration, originOf, sentence, siteName } from "./text.js";

/** @import { Card, Reply } from "../protocol.js" */
/** @import { Tab } from "./model.js" */

/** @type {Record<string, { heading: string, lends?: string, site?: string }>} */
const KINDS = {
  change: { heading: "Wants to act on a page" },
  open: { heading: "Wants to open a tab and use it" },
  file: { heading: "Wants to write a file in your workspace" },
  learn: { heading: "Wants to learn how to do this on a site" },
  request: { heading: "Asks for a tab", lends: "Lend this tab", site: "The site that it wants" },
  resume: { heading: "Asks for its tab back", lends: "Resume", site: "The site that it had" },
  popup: { heading: "Asks for a popup that its tab opened", lends: "Lend the popup" },
};

const LEARNING_TERMS =
  "If the check passes, the path is kept as advice for agents on this site: only verbs and the names of controls, and nothing " +
  "that is typed. Changes still ask as usual.";

/** @param {Card} card */
export function headingOf(card) {
  return KINDS[card.kind]?.heading ?? "Asks for your approval";
}

/**
 * What the card asks, which doesn't depend on the browser's tabs.
 * @param {Card} card
 */
function question({ kind, origin, url, reason, steps }) {
  if (kind === "file") return (steps ?? []).map(fileChange);
  const parts = [];
  const site = kind === "open" ? originOf(url) || origin : origin;
  const label = KINDS[kind]?.site ?? "";
  if (site) parts.push(h("div", {}, h("p", { class: "label" }, label), h("p", { class: "origin site" }, siteName(site))));
  if (url && kind === "open") parts.push(passage("Address", url, "code"));
  if (reason && kind === "resume") parts.push(h("p", { class: "scroll" }, sentence(reason)));
  else if (reason)
    parts.push(passage(kind === "learn" ? "The goal, in the agent’s words" : "In the agent’s words", reason, "quote"));
  if (kind === "learn") {
    parts.push(
      passage("The check that must prove it", steps?.[0]?.text ?? "", "words"),
      h("p", { class: "hint" }, LEARNING_TERMS),
    );
  } else if (steps?.length) {
    parts.push(h("ol", { class: steps.length > 1 ? "steps several" : "steps" }, ...steps.map((step) => stepItem(step, origin))));
  }
  return parts;
}

/** The picture comes after the card, into a space of fixed height, so that no button moves. */
function pictureFrame() {
  const image = h("img", { alt: "The element, as the page shows it" });
  const absent = h("span", {}, "No picture");
  const element = h("div", { class: "picture" }, image, absent);
  let shown = "";
  return {
    element,
    /** @param {Card} card */
    update({ kind, picture, steps }) {
      show(element, picture || (!["file", "learn"].includes(kind) && steps?.some((step) => step.element && !step.later)));
      show(image, picture);
      show(absent, !picture);
      if (picture && picture !== shown) image.src = `data:image/jpeg;base64,${picture}`;
      shown = picture ?? "";
    },
  };
}

/** The tab that a yes would lend, as the browser has it now, and what is surprising about it. */
function offeredTab() {
  const label = h("p", { class: "label" });
  const line = tabLine();
  const unfit = h("p", { class: "hint" }, "Only a web page can be lent.");
  const differs = siteWarning("This is a different site from");
  return {
    element: h("div", { class: "stack" }, h("div", { class: "offer" }, label, line.element), unfit, differs.element),
    /**
     * @param {Card} card
     * @param {Tab | undefined} tab
     */
    update(card, tab) {
      setText(label, `You would lend, for ${duration(model.snapshot.state?.leaseMs ?? 0)}`);
      line.update(tab);
      show(unfit, tab && !isLendable(tab));
      differs.update(isLendable(tab) && originOf(card.origin) !== originOf(tab?.url) && card.origin);
    },
  };
}

/**
 * @param {Card} first
 * @param {(card: Card, reply: Promise<Reply>) => Promise<Reply>} answering Told of each answer as it is sent.
 */
export function cardPart(first, answering) {
  let card = first;
  /** @type {Tab | undefined} */
  let tab;
  let asked = "";
  const lends = KINDS[card.kind]?.lends;

  const result = outcome();
  const answer = (/** @type {() => Promise<Reply>} */ send) => result.run(() => answering(card, send()));
  /** @param {string} choice */
  const decide = (choice) =>
    answer(() => request({ type: "decide", card: card.id, answer: choice, note: choice === "deny" ? note.value.trim() : "" }));

  const yes = button(lends ?? "Approve", () => (lends ? answer(() => lend(card.caller, tab)) : decide("approve")), "primary");
  const deny = button("Deny", () => decide("deny"));
  const ordinary = button("Approve ordinary steps", () => decide("ordinary"));
  const scope = h(
    "p",
    { class: "hint" },
    "Approves this, and from now on links, menus and typing on this site. Other buttons, submitting, files and leaving still ask.",
  );
  ordinary.setAttribute("aria-describedby", idOf(scope));
  const ordinaryOffer = h("div", { class: "stack tight" }, ordinary, scope);
  const note = h("input", {
    type: "text",
    maxlength: "500",
    autocomplete: "off",
    "aria-label": "Note to send with Deny",
    placeholder: "Note to send with Deny",
  });
  onEnter(note, () => deny.click());

  const heading = h("h3", {}, headingOf(card));
  const go = button("Go to tab", () => tab && goTo(tab.id), "link");
  const caller = callerLine();
  const body = h("div", { class: "stack" });
  const picture = pictureFrame();
  const offer = offeredTab();
  const replaces = replacementWarning();
  const element = h(
    "article",
    { class: "card stack", "data-card": card.id, "data-kind": card.kind },
    h("header", {}, caller.element, h("div", { class: "spread" }, heading, go)),
    body,
    picture.element,
    ...(lends ? [offer.element] : []),
    ...(lends || card.kind === "open" ? [replaces.element] : []),
    h("div", { class: "buttons even" }, yes, deny),
    result.element,
    ordinaryOffer,
    note,
  );
  element.setAttribute("aria-labelledby", `${idOf(caller.element)} ${idOf(heading)}`);

  return {
    element,
    /** @param {Card} next */
    update(next) {
      card = next;
      const asks = JSON.stringify([card.caller, card.origin, card.url, card.reason, card.steps]);
      if (asks !== asked) body.replaceChildren(...question(card));
      asked = asks;
      caller.update(card.caller);
      picture.update(card);
      tab = card.kind === "request" ? model.front : tabAt(card.tab);
      const isElsewhere = card.kind === "change" && tab && tab !== model.front;
      setText(heading, isElsewhere ? "In another tab" : headingOf(card));
      show(go, isElsewhere);
      if (lends) {
        offer.update(card, tab);
        yes.disabled = !isLendable(tab) || (isFramedCaller(card.caller) && tab !== model.front);
      }
      const offered = lends ? tab : undefined;
      replaces.update(card.caller, offered);
      show(ordinaryOffer, card.offersOrdinary && !lends);
      const target = `${offered?.id} ${originOf(offered?.url)}`;
      result.update(`${offered?.id} ${offered?.url}`);
      guard(yes, asks + target);
      guard(ordinary, asks + card.offersOrdinary);
      guard(deny, asks);
    },
  };
}
