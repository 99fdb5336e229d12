import { h } from "../dom.js";

/** @returns {import("../navigation.js").View} */
export function watchesView() {
  return { name: "Watches", element: h("div"), update() {} };
}
