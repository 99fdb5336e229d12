// Script can't see closed shadow roots or the page's event listeners. A look notes the elements that
// it is unsure of, and the Go side asks Chrome about them and, if that brings news, looks again.
import { fieldValues, refreshConcealed } from "../../cdp/page/conceal.js";
import { attr, lineage, shadowOf, tagOf } from "../../cdp/page/dom.js";
import { adoptRoot, allRoots, customElementsSeen, forgetSurvey, queryAll, refreshSurvey } from "../../cdp/page/survey.js";

const BLOCK_HOSTS = new Set("article aside blockquote body div footer header main nav section".split(" "));
const TEXT_HOSTS = new Set("span p h1 h2 h3 h4 h5 h6".split(" "));
// Each costs about 30 µs. Past this many, only the elements that look like hosts are asked about.
const MOST_UNSUSPECTED_HOSTS = 400;

/** @type {WeakSet<Element>} */
let probed = new WeakSet();
/** @type {WeakSet<Element>} */
let askedHosts = new WeakSet();
/** @type {Set<Element>} */
const unprobed = new Set();
/** @type {Element[]} */
let offered = [];
/** @type {WeakMap<Element, string>} "click", "hover" or "drop" */
export const listening = new WeakMap();

/** @type {Map<Element, {role: string, name: string}>} For a page that hides Chrome's role and name functions. */
export const toldSemantics = new Map();
/** @type {Set<Element>} */
export const untoldSemantics = new Set();

/** @param {Element} element */
export function consider(element) {
  if (!probed.has(element)) unprobed.add(element);
}

/**
 * Runs one look at the page.
 * @template T
 * @param {() => T} look
 * @returns {{value: T, probe: boolean, semantics: boolean, concealed: string[]}}
 */
export function looking(look) {
  refreshConcealed();
  for (const element of customElementsSeen) consider(element);
  const value = look();
  if (!untoldSemantics.size) toldSemantics.clear();
  return { value, probe: unprobed.size > 0, semantics: untoldSemantics.size > 0, concealed: fieldValues };
}

/**
 * Doubts what earlier probes found: roots and listeners appear without any mutation.
 * @param {boolean} wholePage Also asks about every element now, so that a long walk runs only once.
 */
export function doubt(wholePage) {
  probed = new WeakSet();
  if (wholePage) forgetSurvey();
  return looking(() => {
    for (const element of wholePage ? queryAll(":root, body, body *, :host *") : []) unprobed.add(element);
  });
}

/** @param {Element} element */
function looksLikeHost(element) {
  const child = element.firstElementChild;
  return tagOf(element).includes("-") || (child ? !child.checkVisibility() : !element.textContent?.trim());
}

/** The innermost element around all that are in doubt, then those that may hide a closed root. */
export function probeSubjects() {
  const elements = [...unprobed].filter((element) => element.isConnected);
  unprobed.clear();
  for (const element of elements) probed.add(element);
  let around = elements.length < 100 ? lineage(elements[0] ?? null) : [];
  for (const element of around.length ? elements : []) {
    const line = new Set(lineage(element));
    around = around.filter((at) => line.has(at));
  }
  // A slot's subtree, as Chrome walks it, lacks what is slotted into it.
  const holder = around.find((at) => at.getRootNode() === document) ?? document.documentElement;
  return [holder, ...suspectedHosts(elements)];
}

/** @param {Element[]} elements */
function suspectedHosts(elements) {
  const blocks = new Set(elements.filter((element) => BLOCK_HOSTS.has(tagOf(element))));
  const hosts = elements.filter((element) => {
    const tag = tagOf(element);
    if (blocks.has(element) && blocks.size <= MOST_UNSUSPECTED_HOSTS) return true;
    return (blocks.has(element) || TEXT_HOSTS.has(tag) || tag.includes("-")) && looksLikeHost(element);
  });
  return hosts.filter((host) => !shadowOf(host));
}

/**
 * Takes in all open roots, and returns the elements of the whole document that may hide a closed one.
 * @param {boolean} isFirstRound Later rounds are for the roots that have been adopted since.
 */
export function allSuspectedHosts(isFirstRound) {
  refreshSurvey();
  if (isFirstRound) askedHosts = new WeakSet();
  // No other tag can have a root.
  const possibleHosts = () => [...queryAll([...BLOCK_HOSTS, ...TEXT_HOSTS].join()), ...customElementsSeen];
  const [known, rootCount] = [possibleHosts(), allRoots().length];
  for (const { shadowRoot } of known) if (shadowRoot) adoptRoot(shadowRoot);
  const hosts = (allRoots().length === rootCount ? known : possibleHosts()).filter((host) => !askedHosts.has(host));
  for (const host of hosts) askedHosts.add(host);
  return suspectedHosts(hosts);
}

/** @param {ShadowRoot} root */
export function adoptClosedRoot(root) {
  adoptRoot(root);
  for (const element of root.querySelectorAll("*")) unprobed.add(element);
}

/**
 * The elements that could be the ones Chrome reported listeners on.
 * @param {{tag: string, class: string}[]} kinds
 */
export function listenerCandidates(kinds) {
  const wanted = new Set(kinds.map((kind) => `${kind.tag} ${kind.class}`));
  const tags = new Set(kinds.map(({ tag }) => CSS.escape(tag)));
  offered = queryAll([...tags].join()).filter((element) => wanted.has(`${tagOf(element)} ${attr(element, "class") ?? ""}`));
  return offered;
}

/** @param {string[]} kinds What each of the offered elements listens for. */
export function markListening(kinds) {
  for (const [index, element] of offered.splice(0).entries()) if (kinds[index]) listening.set(element, kinds[index]);
}

export function semanticsSubjects() {
  offered = [...untoldSemantics];
  untoldSemantics.clear();
  return offered;
}

/** @param {{role: string, name: string}[]} answers */
export function tellSemantics(answers) {
  for (const [index, element] of offered.splice(0).entries()) toldSemantics.set(element, answers[index]);
}
