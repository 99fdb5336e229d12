// Words an element as a target that outlasts its page: roles and names, and never a class, an id or a place in the markup.
import { conceal } from "../../cdp/page/conceal.js";
import { childrenOf, is, isRendered, lineage, squash } from "../../cdp/page/dom.js";
import { elementOf, idOf } from "../../cdp/page/ids.js";
import { ITEMS } from "./context.js";
import { controlAround } from "./facts.js";
import { match } from "./match.js";
import { looking } from "./probe.js";
import { nameOf, OPERABLE_ROLES, roleOf } from "./roles.js";

/** @import { Step } from "./match.js" */

const LONGEST_TARGET_NAME = 100;
const NAMED_GROUPS =
  /^(dialog|alertdialog|form|region|group|radiogroup|navigation|search|tabpanel|toolbar|menu|table|grid|list)$/;

/** @type {Record<string, string>} The tags that can have each role, as Go has them. */
let tagsByRole = {};

/** @type {Map<string, number>} For each target that goes by its place, among how many that was. */
export const alikeCounts = new Map();

/** @param {Record<string, string>} tags */
export function learnRoleTags(tags) {
  tagsByRole = tags;
}

/**
 * @param {string} role
 * @param {string} [name]
 * @returns {Step}
 */
const stepFor = (role, name) => ({ role, name, css: "", tags: tagsByRole[role] ?? "" });

/**
 * The runs of text that an element shows, other than its buttons'.
 * @param {Node} node
 * @returns {string[]}
 */
function runsOfText(node) {
  if (node instanceof Text) return [conceal(squash(node.data))].filter((text) => /[\p{L}\p{N}]/u.test(text));
  const isSkipped = !(node instanceof Element) || !isRendered(node) || is(node, "button, [role=button], select, textarea");
  return isSkipped ? [] : childrenOf(node).flatMap(runsOfText);
}

/** @param {Step[]} steps */
function matchesOfSteps(steps) {
  /** @type {number[]} */
  let ids = [];
  for (const step of steps) {
    ids = match(step, ids, false)
      .value.filter(({ rank }) => rank >= 0)
      .map(({ id }) => id);
    if (!ids.length) break;
  }
  return ids;
}

/**
 * The ways to say which element is meant, best first.
 * @param {Element} element
 * @returns {Step[][]}
 */
function waysTo(element) {
  const role = roleOf(element);
  const isShort = (/** @type {string} */ text) => text.length <= LONGEST_TARGET_NAME;
  const [name = ""] = [role ? nameOf(element) : ""].filter(isShort);
  const [text] = runsOfText(element).filter(isShort);
  const own =
    !name && text && !OPERABLE_ROLES.has(role) ? stepFor("text", text) : stepFor(role || "clickable", name || undefined);
  const around = lineage(element).slice(1);
  const item = around.find((at) => is(at, ITEMS));
  const rowWords = item
    ? runsOfText(item).filter((words) => isShort(words) && words !== own.name && !own.name?.includes(words))
    : [];
  // A row's only button is one of many tomorrow, so the row comes first.
  const inRow = rowWords.slice(0, 3).map((words) => [stepFor(roleOf(/** @type {Element} */ (item)), words), own]);
  const inGroup = around
    .filter((at) => NAMED_GROUPS.test(roleOf(at)) && nameOf(at))
    .map((at) => [stepFor(roleOf(at), nameOf(at)), own]);
  const inBareGroup = around
    .filter((at) => /^(dialog|navigation|main|banner|contentinfo)$/.test(roleOf(at)))
    .map((at) => [stepFor(roleOf(at)), own]);
  // A bare role would also mean the fields that a page gains later, with any name.
  const alone = [[OPERABLE_ROLES.has(role) && !nameOf(element) ? stepFor(role, "") : own]];
  return role === "link" && name
    ? [...alone, ...inRow, ...inGroup, ...inBareGroup]
    : [...inRow, ...alone, ...inGroup, ...inBareGroup];
}

/**
 * A target for the control that input to an element goes to, or "" if it has none.
 * @param {Element} pointed
 */
export function targetOf(pointed) {
  const control = controlAround(pointed);
  const element = isRendered(control) ? control : (lineage(pointed).find((at) => is(at, "label")) ?? pointed);
  const tries = waysTo(element).map((steps) => {
    const ids = matchesOfSteps(steps);
    const isIt = (/** @type {number} */ id) =>
      id === idOf(element) || (steps.at(-1)?.role === "text" && element.contains(elementOf(id)));
    const words = steps.map(({ role, name }) => (name !== undefined ? `${role} ${JSON.stringify(name)}` : role)).join(" > ");
    return { words, count: ids.length, place: ids.findIndex(isIt) + 1 };
  });
  const [best] = tries.filter(({ place }) => place).sort((a, b) => a.count - b.count);
  if (!best) return "";
  if (best.count > 1) alikeCounts.set(`${best.words} #${best.place}`, best.count);
  return best.count === 1 ? best.words : `${best.words} #${best.place}`;
}

/** @param {number} id */
export function lastingTarget(id) {
  return looking(() => targetOf(elementOf(id)));
}
