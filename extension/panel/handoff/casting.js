// Mirrors the tab in front on a device that Chrome finds. It looks for them only while the person asks.
import { api, stream } from "../api.js";
import { button, h, keyed, setText, show, showText } from "../dom.js";
import { guard } from "../guard.js";
import { placeOf, TAB_CLOSED } from "../link.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { hostOf, oneLine, sentence, siteName } from "../text.js";

/**
 * @typedef {{ name: string, session: string }} Sink
 * @typedef {{ device: string, origin: string, ended: string }} Cast
 */

/**
 * A cast that runs, or that ended by itself.
 * @param {string} device
 * @param {() => void} onStopped
 */
export function castPart(device, onStopped) {
  const result = outcome();
  const words = h("strong");
  const detail = h("p");
  const stop = button("", () => result.run(() => api("POST", "handoff/stop", { body: { device } })).then(onStopped), "small");
  const element = h(
    "div",
    { class: "cast", role: "status" },
    h("div", { class: "spread" }, h("div", {}, words, detail), stop),
    result.element,
  );
  return {
    element,
    /** @param {Cast} cast */
    update({ origin, ended }) {
      element.dataset.cast = ended ? "ended" : "running";
      setText(words, ended ? `The cast to ${oneLine(device)} ended` : `Casting to ${oneLine(device)}`);
      setText(detail, ended ? sentence(ended) : siteName(origin));
      detail.className = ended ? "" : "origin";
      setText(stop, ended ? "Dismiss" : "Stop");
      stop.classList.toggle("danger", !ended);
      result.update();
    },
  };
}

export function castingPart() {
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  /** @type {AbortController | undefined} */
  let searching;
  /** @type {Sink[] | undefined} */
  let sinks;
  let problem = "";
  let starting = "";
  const result = outcome();

  function endSearch() {
    searching?.abort();
    searching = undefined;
  }

  async function search() {
    const mine = new AbortController();
    [searching, sinks, problem] = [mine, [], ""];
    render();
    const body = { tab: await placeOf(tab) };
    const { error } = await stream("POST", "handoff/search", { body, signal: mine.signal }, (events) => {
      for (const event of events) [sinks, problem] = [event.devices ?? sinks, event.problem ?? ""];
      render();
    });
    if (searching !== mine) return;
    [searching, problem] = [undefined, error?.message ?? problem];
    render();
  }

  function toggleSearch() {
    if (searching) endSearch();
    else search();
    render();
  }

  /** @param {string} device */
  function cast(device) {
    return result.run(async () => {
      const place = await placeOf(tab);
      starting = device;
      render();
      const reply = place ? await api("POST", "handoff/cast", { body: { tab: place, device } }) : TAB_CLOSED;
      starting = "";
      if (reply.error) return reply;
      endSearch();
      sinks = undefined;
      return reply;
    });
  }

  /** @param {Sink} first */
  function sinkRow({ name }) {
    const status = h("p", { class: "hint" });
    const start = button("Cast", () => cast(name), "primary small");
    start.ariaLabel = `Cast to ${oneLine(name)}`;
    return {
      element: h("li", { class: "spread" }, h("div", {}, h("p", { class: "title" }, oneLine(name)), status), start),
      /** @param {Sink} sink */
      update({ session }) {
        showText(status, starting === name ? "Connecting…" : session && `Takes over from: ${oneLine(session)}`);
        start.disabled = Boolean(starting);
        guard(start, `${tab?.id} ${tab?.url}`);
      },
    };
  }

  const find = button("", toggleSearch, "small");
  const terms = h("p", { class: "hint" });
  const rows = h("ul", { class: "rows" });
  const draw = keyed(rows, (/** @type {Sink} */ { name }) => name, sinkRow);
  const status = h("p", { class: "hint", role: "status" });
  const failed = h("p", { class: "error", role: "alert" });

  return {
    element: h(
      "div",
      { class: "stack casting" },
      h("div", { class: "spread" }, h("h3", {}, "Cast the tab"), find),
      terms,
      rows,
      status,
      failed,
      result.element,
    ),
    /** @param {typeof tab} front None while it can't be cast, or the view is hidden. */
    update(front) {
      tab = front;
      if (!tab) {
        endSearch();
        [sinks, problem] = [undefined, ""];
      }
      find.disabled = !tab;
      setText(find, searching ? "Stop looking" : "Find devices");
      const site = hostOf(tab?.url) || "its site";
      setText(
        terms,
        `The device gets all that the tab shows and plays. That ends when it leaves ${site} or comes to a sensitive page.`,
      );
      show(rows, sinks?.length);
      draw(sinks ?? []);
      const none = searching ? "Looking on your network…" : "No device was found. It must be on, and on this network.";
      showText(status, sinks?.length === 0 && !problem ? none : "");
      setText(failed, sentence(problem));
      result.update(`${tab?.id} ${tab?.url}`);
    },
  };
}
