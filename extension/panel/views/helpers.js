// The standing helpers, each a view of its own under one heading.
import { h } from "../dom.js";
import { navigation } from "../navigation.js";

/** @param {import("../navigation.js").View[]} helpers */
export function helpersView(helpers) {
  const inner = navigation(helpers, "Helpers");
  return {
    name: "Helpers",
    fills: true,
    element: h("div", { class: "screen" }, inner.bar, inner.panes),
    open: inner.open,
    /** @type {import("../navigation.js").View["update"]} */
    update: (state, visible) => inner.update(visible ? state : null),
  };
}
