// A step in words, with its parameters as chips.
import { h } from "../dom.js";
import { capitalized } from "../text.js";

/** @param {string} line */
export function wording(line) {
  const parts = capitalized(line).split(/\$\{(\w+)\}/);
  const chip = (/** @type {string} */ name) => h("span", { class: "parameter", title: "Asked for at each run" }, name);
  return h("span", { class: "wording" }, ...parts.map((part, index) => (index % 2 ? chip(part) : part)));
}
