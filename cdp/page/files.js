// File inputs.
import { refuseIfDisabled } from "./aim.js";
import { is } from "./dom.js";
import { elementOf, Refusal } from "./ids.js";
import { nextFrame } from "./settle.js";

const MOST_READ = 4 << 20;

/**
 * The file input that an element is, labels or holds, if there is just one.
 * @param {number} id
 * @param {number} fileCount
 */
export function fileInputFor(id, fileCount) {
  const element = elementOf(id);
  const candidates = element instanceof HTMLLabelElement ? [element.control] : [element, ...element.querySelectorAll("input")];
  const inputs = /** @type {HTMLInputElement[]} */ (candidates.filter((each) => each && is(each, "input[type=file]")));
  if (inputs.length !== 1) return [];
  refuseIfDisabled(inputs[0]);
  if (fileCount > 1 && !inputs[0].multiple) throw new Refusal("bad_input", "the field takes one file only.");
  return inputs;
}

/**
 * Nothing tells of a page's reading the files that it was given, as it does for a preview.
 * A read of our own, started after the page's, ends after it too.
 * @param {HTMLInputElement} input
 */
export async function readAlong(input) {
  const files = [...(input.files ?? [])];
  await nextFrame();
  for (const file of files) await file.slice(0, MOST_READ).arrayBuffer();
}
