// Shows one view at a time. Each keeps its elements, and so its scrolling, while another is on show.
import { button, h, show } from "./dom.js";
import { icon } from "./icons.js";
import { render } from "./model.js";

/**
 * @typedef {object} View
 * @property {string} name
 * @property {import("./icons.js").IconName} [icon] Stands for the name in a narrow panel, until the view is on show.
 * @property {HTMLElement} element
 * @property {boolean} [fills] It takes the whole pane, and does its own scrolling.
 * @property {(state: import("../protocol.js").State, visible: boolean) => void} update
 */

/** Views are drawn from this while there is no connection, so that they keep nothing of the last one. */
const NOTHING = {
  version: "",
  browser: { name: "", access: false },
  chrome: { connected: false },
  leaseMs: 0,
  callers: [],
  leases: [],
  cards: [],
  capabilities: [],
  activity: [],
};

/**
 * @param {View[]} views
 * @param {string} [within] The name of the view that holds these, if one does.
 */
export function navigation(views, within) {
  let current = views[0];
  let previous = current;

  /** @param {View} view */
  function open(view) {
    if (view !== current) [previous, current] = [current, view];
    render();
  }

  /** @param {View} view */
  function openerOf(view) {
    const opener = button("", () => open(view), "opener");
    if (view.icon) {
      opener.append(icon(view.icon));
      opener.title = view.name;
    }
    opener.append(h("span", {}, view.name));
    return opener;
  }

  const entries = views.map((view) => ({
    view,
    pane: h("section", { class: view.fills ? "view filled" : "view", "aria-label": view.name }, view.element),
    opener: openerOf(view),
  }));
  const bar = h("nav", { "aria-label": within ?? "Views" }, ...entries.map(({ opener }) => opener));
  const panes = h(within ? "div" : "main", { class: "panes" }, ...entries.map(({ pane }) => pane));

  return {
    bar,
    panes,
    open,
    /** @param {View} view */
    isShowing: (view) => view === current,
    back() {
      open(previous);
      entries.find(({ view }) => view === current)?.opener.focus();
    },
    /** @param {import("../protocol.js").State | null} state */
    update(state) {
      show(bar, state);
      show(panes, state);
      for (const { view, pane, opener } of entries) {
        opener.ariaCurrent = view === current ? "page" : null;
        show(pane, view === current);
        view.update(state ?? NOTHING, state !== null && view === current);
      }
    },
  };
}
