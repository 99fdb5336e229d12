// The ad blocker: the page in front, the switches, and the person's own domains and elements.

import { api } from "../api.js";
import { button, field, h, keyed, onEnter, setText, show, showText } from "../dom.js";
import { iconButton } from "../icons.js";
import { placeOf, TAB_CLOSED } from "../link.js";
import { model, render } from "../model.js";
import { outcome, tabLine } from "../parts.js";
import { polling } from "../polling.js";
import { switchPart } from "../switch.js";
import { counted, oneLine, originOf, sentence } from "../text.js";

/**
 * @typedef {object} Blocker
 * @property {{ off: boolean, allTabs: boolean, paused: string[] | null, blocked: string[] | null, hidden: Record<string, string[]> | null }} settings
 * @property {Record<string, boolean>} tiers
 * @property {{ url: string, blocked: number }[] | null} pages Those that it can reach. The tab in front is looked up here, and never sent.
 */

const POLL_MS = 1000;
const TIERS = [
  ["ads", "Ads", "Ad servers, and the boxes that they fill."],
  ["trackers", "Trackers", "Audience measurement and tracking pixels."],
  ["cookies", "Cookie banners", "Hidden, never answered. A site that waits for an answer may not scroll."],
];

/** @type {Blocker | undefined} */
let blocker;
let problem = "";
let latest = 0;

async function load() {
  const mine = ++latest;
  const { result, error } = await api("GET", "blocker");
  if (mine !== latest) return;
  blocker = result ?? blocker;
  problem = sentence(error?.message);
  render();
}

/**
 * @param {string} path
 * @param {import("../api.js").Options} options
 */
async function change(path, options) {
  const reply = await api("POST", path, options);
  await load();
  return reply;
}

/** @type {(of: string, name: string, on?: boolean) => Promise<import("../../protocol.js").Reply>} */
const choose = (of, name, on = false) => change("blocker", { body: { of, name, on } });

/** @param {string} [url] */
function siteOf(url) {
  return originOf(url) ? new URL(url ?? "").hostname.replace(/^www\.(?=.*\.)/, "") : "";
}

function pagePart() {
  let site = "";
  /** @type {string | undefined} The paused domain that the site is under. */
  let pausedAs;
  /** @type {AbortController | undefined} */
  let picking;
  const result = outcome();

  async function pick() {
    const tab = await placeOf(model.front);
    if (!tab) return TAB_CLOSED;
    picking = new AbortController();
    const { signal } = picking;
    render();
    const reply = await change("blocker/element", { body: { tab }, signal });
    picking = undefined;
    return signal.aborted ? {} : reply;
  }

  const line = tabLine();
  const status = h("p", { class: "words", "data-blocked": "" });
  const pause = button("", () => result.run(() => choose("pause", pausedAs ?? site, !pausedAs)));
  const block = button("Block this element", () => result.run(pick));
  const actions = h("div", { class: "buttons even" }, pause, block);
  const prompt = h(
    "div",
    { class: "spread warning", role: "status" },
    h("span", {}, "Click the element in the page."),
    button("Cancel", () => picking?.abort(), "small"),
  );
  const selectors = h("ul", { class: "stack tight" });
  const draw = keyed(
    selectors,
    (/** @type {string} */ selector) => selector,
    (selector) => ({ element: h("li", {}, h("code", {}, oneLine(selector))) }),
  );
  const hidden = h(
    "div",
    { class: "stack tight", "data-hidden": "" },
    h(
      "div",
      { class: "spread" },
      h("h2", { class: "label" }, "Elements that you blocked here"),
      h(
        "div",
        { class: "buttons" },
        button("Undo", () => result.run(() => choose("undo", site)), "small"),
        button("Clear", () => result.run(() => choose("clear", site)), "small"),
      ),
    ),
    selectors,
  );
  return {
    element: h("div", { class: "stack" }, line.element, status, actions, prompt, result.element, hidden),
    /** @param {Blocker} state */
    update({ settings, pages }) {
      const url = model.front?.url;
      const page = pages?.find((each) => each.url.split("#")[0] === url?.split("#")[0]);
      site = siteOf(url);
      pausedAs = settings.paused?.find((domain) => `.${site}`.endsWith(`.${domain}`));
      const idleBecause = [
        [settings.off, "The blocker is off."],
        [pausedAs, "Paused on this site. Reload to get what was blocked."],
        [!page && (settings.allTabs || !site), "The blocker leaves this page alone."],
        [!page, "Not blocking here. Lend the tab, or switch on “All tabs”."],
      ].find(([holds]) => holds)?.[1];
      line.update(model.front);
      setText(status, `${idleBecause ?? `${counted(page?.blocked ?? 0, "request")} blocked on this page`}`);
      setText(pause, pausedAs ? "Resume on this site" : "Pause on this site");
      pause.disabled = !site || settings.off;
      block.disabled = Boolean(idleBecause);
      show(actions, !picking);
      show(prompt, picking);
      draw(settings.hidden?.[site] ?? []);
      show(hidden, settings.hidden?.[site]);
      result.update(site);
    },
  };
}

/**
 * @param {"pause" | "block"} of
 * @param {string} verb What removing one does.
 */
function domainList(of, verb) {
  const result = outcome();
  const list = h("ul", { "data-domains": of });
  const draw = keyed(
    list,
    (/** @type {string} */ domain) => domain,
    (domain) => ({
      element: h(
        "li",
        { class: "spread" },
        h("span", { class: "origin" }, oneLine(domain)),
        iconButton(`${verb} ${domain}`, "cross", () => result.run(() => choose(of, domain))),
      ),
    }),
  );
  return {
    element: h("div", {}, list, result.element),
    /** @param {string[] | null} domains */
    update(domains) {
      draw(domains ?? []);
      result.update();
    },
  };
}

/** @returns {import("../navigation.js").View} */
export function blockerView() {
  const poll = polling(load, POLL_MS);
  const page = pagePart();
  const master = switchPart("Block ads", "Works only while tabwarden is attached.", (on) => choose("blocker", "", on));
  const everywhere = switchPart("All tabs", "Not only those that agents use. It lets no agent see them.", (on) =>
    choose("all-tabs", "", on),
  );
  const tiers = TIERS.map(([tier, name, about]) => ({ tier, ...switchPart(name, about, (on) => choose("tier", tier, on)) }));
  const [blocked, paused] = [domainList("block", "Unblock"), domainList("pause", "Resume on")];
  const adding = outcome();
  const domain = h("input", { type: "text", placeholder: "ads.example", spellcheck: "false" });
  const add = async () => {
    if ((await adding.run(() => choose("block", domain.value, true)))?.result) domain.value = "";
  };
  onEnter(domain, add);
  const entry = field("Block a domain, whatever the lists allow", domain);
  entry.append(h("div", { class: "spread" }, domain, button("Block", add)));
  const pausedSites = h("div", {}, h("h2", { class: "label" }, "Paused sites"), paused.element);
  const failure = h("p", { class: "error", role: "alert" });
  const body = h(
    "div",
    { class: "stack loose" },
    page.element,
    h("ul", { class: "rows switches" }, master.element, everywhere.element, ...tiers.map(({ element }) => element)),
    h("div", { class: "stack tight" }, entry, adding.element, blocked.element),
    pausedSites,
    h("p", { class: "hint" }, "Only a small list is built in. Add others with ", h("code", {}, "tabwarden filters add"), "."),
  );
  return {
    name: "Blocker",
    element: h("div", { class: "stack" }, failure, body),
    update(_, visible) {
      poll(visible);
      showText(failure, problem);
      show(body, blocker);
      if (!visible || !blocker) return;
      const { settings } = blocker;
      page.update(blocker);
      master.update({ on: !settings.off });
      everywhere.update({ on: settings.allTabs });
      for (const { tier, update } of tiers) update({ on: blocker.tiers[tier] });
      blocked.update(settings.blocked);
      paused.update(settings.paused);
      show(pausedSites, settings.paused?.length);
      adding.update(domain.value);
    },
  };
}
