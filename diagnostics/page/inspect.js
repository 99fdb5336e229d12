// Counts, an element's box, and the accessibility faults that the tree shows.
import { looking } from "../../a11y/page/probe.js";
import { nameOf, OPERABLE_ROLES, roleOf } from "../../a11y/page/roles.js";
import { isExcluded, isShown } from "../../a11y/page/shown.js";
import { attr, boxOf, elementAt, is, isRendered, isWithin, lineage } from "../../cdp/page/dom.js";
import { elementOf } from "../../cdp/page/ids.js";
import { mutationListeners, queryAll, refreshSurvey } from "../../cdp/page/survey.js";
import { brief } from "./events.js";

const mutated = { added: 0, removed: 0, attributes: 0, text: 0 };

mutationListeners.push((records) => {
  for (const { type, addedNodes, removedNodes } of records) {
    mutated.added += addedNodes.length;
    mutated.removed += removedNodes.length;
    if (type !== "childList") mutated[type === "attributes" ? "attributes" : "text"]++;
  }
});

export function domCounts() {
  refreshSurvey();
  const elements = queryAll("*");
  const leaves = elements.filter((element) => !element.firstElementChild);
  const depthOf = (/** @type {Element | null} */ element) => {
    let depth = 0;
    for (let at = element; at; at = at.parentElement) depth++;
    return depth;
  };
  return {
    elements: elements.length,
    depth: leaves.reduce((most, leaf) => Math.max(most, depthOf(leaf)), 0),
    frames: frames.length,
    ...mutated,
  };
}

/** Service workers that are registered, whether or not they are running. */
export async function registeredWorkers() {
  const registrations = await Promise.try(() => navigator.serviceWorker.getRegistrations()).catch(() => []);
  return registrations.flatMap(({ active, waiting, installing }) =>
    [active, waiting, installing].flatMap((worker) => (worker ? [{ url: worker.scriptURL, state: worker.state }] : [])),
  );
}

/**
 * A bare tag says too little, so it gets its link or its surroundings.
 * @param {Element} element
 */
function placed(element) {
  const name = brief(element);
  if (/\W/.test(name)) return name;
  return element instanceof HTMLAnchorElement ? `a to ${element.pathname}` : `${name} in ${brief(element.parentElement)}`;
}

export function accessibilityFaults() {
  return looking(() => {
    const roots = [document.documentElement];
    /** @type {{kind: string, element: string}[]} */
    const faults = [];
    for (const element of queryAll("a[href], button, input, select, textarea, img, [role]")) {
      if (faults.length >= 200) break;
      const role = roleOf(element);
      const isImage = is(element, "img") ? attr(element, "alt") === null && role === "image" : role === "image";
      if ((!OPERABLE_ROLES.has(role) && !isImage) || nameOf(element) || !isShown(element, roots)) continue;
      const isField = is(element, "select, textarea, input:not([type=button], [type=submit], [type=image])");
      faults.push({ kind: isImage ? "missing-alt" : isField ? "missing-label" : "unnamed-control", element: placed(element) });
    }
    return faults;
  });
}

/** @param {Element} element */
function whyUnseen(element) {
  const line = lineage(element);
  for (const [property, value] of [
    ["display", "none"],
    ["visibility", "hidden"],
    ["opacity", "0"],
  ]) {
    const cause = line.findLast((at) => getComputedStyle(at).getPropertyValue(property) === value);
    if (cause && (property !== "visibility" || !isRendered(element)))
      return `${property}: ${value} on ${cause === element ? "itself" : brief(cause)}`;
  }
  const box = boxOf(element);
  if (!box.width || !box.height) return "it has no size";
  const hit = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  if (!hit) return "its middle is outside the viewport";
  if (!isWithin(hit, element))
    return `${isWithin(element, hit) ? "a pointer passes through it, or it is clipped, to" : "it is covered by"} ${brief(hit)}`;
  return line.some(isExcluded) ? "aria-hidden or inert keeps it out of the tree" : "";
}

/** @param {number} id */
export function boxModel(id) {
  const element = elementOf(id);
  const [box, style] = [boxOf(element), getComputedStyle(element)];
  const round = (/** @type {number} */ pixels) => Math.round(pixels * 10) / 10;
  const said = (/** @type {string} */ names) =>
    names
      .split(" ")
      .map((name) => `${name}: ${style.getPropertyValue(name)}`)
      .join("; ");
  const parent = lineage(element)[1];
  const unseen = whyUnseen(element);
  return [
    `${brief(element)} is ${round(box.width)}x${round(box.height)} at ${round(box.x)},${round(box.y)}`,
    said("display position box-sizing margin border-width padding overflow z-index"),
    said("color background-color font-size"),
    ...(parent
      ? [
          `in ${brief(parent)}, ${round(boxOf(parent).width)}x${round(boxOf(parent).height)}, display: ${getComputedStyle(parent).display}`,
        ]
      : []),
    ...(unseen ? [`not seen: ${unseen}`] : []),
  ];
}
