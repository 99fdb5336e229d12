// A lent tab's console and requests, asked for each second while they are on show.
import { loans } from "../../protocol.js";
import { field, h, keyed, keyedOptions, setText, show, showText } from "../dom.js";
import { request } from "../link.js";
import { model, render, tabAt } from "../model.js";
import { callerLabel } from "../parts.js";
import { oneLine, sentence, siteName, visible } from "../text.js";

const POLL_MS = 1000;

/**
 * @typedef {{ level: string, text: string, place?: string, count?: number }} Message
 * @typedef {{ method: string, url: string, status?: number, failure?: string, ms?: number }} Fetch
 * @typedef {{ tag: string, tone: string, aside: string, text: string, note: string }} Row
 */

/** @param {Message} message */
function messageRow({ level, text, place, count = 1 }) {
  const tone = level === "error" ? "red" : level.startsWith("warn") ? "amber" : "";
  return { tag: oneLine(level), tone, aside: count > 1 ? `${count} times` : "", text: visible(text), note: oneLine(place) };
}

/** @param {Fetch} fetched */
function requestRow({ method, url, status = 0, failure, ms }) {
  return {
    tag: `${oneLine(method)} ${status || (failure ? "failed" : "pending")}`,
    tone: failure || status >= 400 ? "red" : "",
    aside: ms ? `${Math.round(ms)} ms` : "",
    text: oneLine(url),
    note: oneLine(failure),
  };
}

function rowPart() {
  const tag = h("span");
  const aside = h("span", { class: "hint" });
  const text = h("pre", { class: "scroll" });
  const note = h("p", { class: "hint scroll" });
  return {
    element: h("li", {}, h("p", { class: "spread" }, tag, aside), text, note),
    /** @param {Row} row */
    update(row) {
      setText(tag, row.tag);
      tag.className = `tag ${row.tone}`;
      setText(aside, row.aside);
      setText(text, row.text);
      showText(note, row.note);
    },
  };
}

/** @param {string} name */
function table(name) {
  const summary = h("summary");
  const list = h("ol", { class: "rows" });
  const draw = keyed(list, (/** @type {Row & { key: string }} */ row) => row.key, rowPart);
  return {
    element: h("details", { open: "" }, summary, list),
    /** @param {Row[]} rows Oldest first. */
    update(rows) {
      setText(summary, `${name} (${rows.length})`);
      const seen = new Map();
      const items = rows.map((row) => {
        seen.set(row.text, (seen.get(row.text) ?? 0) + 1);
        return { ...row, key: `${seen.get(row.text)} ${row.text}` };
      });
      draw(items.reverse());
    },
  };
}

/** @returns {import("../navigation.js").View} */
export function diagnosticsView() {
  /** The lease that is being polled. */
  let watched = "";
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let poller;
  let asking = "";
  let chosen = "";
  /** @type {import("../../protocol.js").Reply | undefined} */
  let latest;
  /** @type {typeof latest | null} */
  let drawn = null;

  async function poll() {
    const lease = watched;
    if (asking === lease || document.hidden || !model.snapshot.state) return;
    asking = lease;
    const reply = await request({ type: "diagnostics", lease });
    asking = "";
    if (lease !== watched) return;
    latest = reply;
    render();
  }

  /** @param {string} lease */
  function watch(lease) {
    if (lease === watched) return;
    watched = lease;
    latest = undefined;
    clearInterval(poller);
    if (!lease) return;
    poller = setInterval(poll, POLL_MS);
    poll();
  }

  const select = h("select");
  select.addEventListener("change", () => {
    chosen = select.value;
    render();
  });
  const drawOptions = keyedOptions(select);
  const picker = field("Lent tab", select);
  const origin = h("p", { class: "origin" });
  const empty = h("p", { class: "hint" }, "Lend a tab to see its console and requests here, as the agent sees them.");
  const error = h("p", { class: "error", role: "alert" });
  const messages = table("Console");
  const requests = table("Requests");
  const tables = h("div", { class: "stack" }, messages.element, requests.element);

  return {
    name: "Diagnostics",
    icon: "pulse",
    element: h("div", { class: "stack" }, empty, picker, origin, error, tables),
    update(state, shown) {
      const leases = loans(state);
      const inFront = leases.find(({ tab }) => model.front && tabAt(tab) === model.front);
      const lease = leases.find(({ id }) => id === chosen) ?? inFront ?? leases.at(0);
      drawOptions(leases.map(({ id, caller, origin }) => ({ value: id, name: `${siteName(origin)}, ${callerLabel(caller)}` })));
      if (lease && select.value !== lease.id) select.value = lease.id;
      watch(shown && lease ? lease.id : "");
      show(empty, !lease);
      show(picker, leases.length > 1);
      showText(origin, siteName(lease?.origin));
      if (latest === drawn) return;
      drawn = latest;
      setText(error, sentence(latest?.error?.message));
      show(tables, latest && !latest.error);
      messages.update((latest?.result?.messages ?? []).map(messageRow));
      requests.update((latest?.result?.requests ?? []).map(requestRow));
    },
  };
}
