import { h } from "../dom.js";

/** @returns {import("../navigation.js").View} */
export function handoffView() {
  return { name: "Handoff", element: h("div"), update() {} };
}
