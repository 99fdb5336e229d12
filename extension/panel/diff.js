// Draws unified diffs: that of a file card, and that between two versions of a clip.
import { h } from "./dom.js";
import { capitalized, oneLine, visible } from "./text.js";

/** @type {Record<string, string>} */
const LINE_STYLES = { "+": "added", "-": "removed", "@": "place", "\\": "place" };

/**
 * A count of the changed lines, and then all of them.
 * @param {string} text
 */
export function differences(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  // Only before the first hunk do "---" and "+++" name files. After it they are content.
  const start = lines.findIndex((line) => line.startsWith("@@"));
  const styles = lines.map((line, index) => (index < start ? "place" : (LINE_STYLES[line[0]] ?? "")));
  const count = (/** @type {string} */ style) => styles.filter((each) => each === style).length;
  const diff = h("pre", { class: "scroll code diff" });
  for (const [index, line] of lines.entries()) diff.append(h("span", { class: styles[index] }, visible(line) || " "));
  return [h("p", { class: "label" }, `Lines: ${count("added")} added, ${count("removed")} removed`), diff];
}

/** @param {import("../protocol.js").Step} step */
export function fileChange({ action, element, text = "" }) {
  return h(
    "div",
    { class: "step" },
    h("strong", {}, capitalized(action)),
    h("p", { class: "origin site" }, oneLine(element)),
    ...differences(text),
  );
}
