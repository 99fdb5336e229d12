import { h } from "../dom.js";

/** @returns {import("../navigation.js").View} */
export function clipsView() {
  return { name: "Clips", element: h("div"), update() {} };
}
