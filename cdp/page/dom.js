// Flat-tree access. A form's fields shadow its own properties (<input name="parentNode">),
// so traversal goes through the prototypes.

/**
 * @param {object} prototype
 * @param {string} key
 * @returns {(node: Node) => any}
 */
function getterOf(prototype, key) {
  const get = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, key)?.get);
  return (node) => get.call(node);
}

/** @type {(node: Node) => ChildNode | null} */
const firstChildOf = getterOf(Node.prototype, "firstChild");
/** @type {(node: Node) => ChildNode | null} */
const nextSiblingOf = getterOf(Node.prototype, "nextSibling");
/** @type {(node: Node) => Node | null} */
const parentNodeOf = getterOf(Node.prototype, "parentNode");
/** @type {(element: Element) => string} */
export const tagOf = getterOf(Element.prototype, "localName");
/** @type {(element: Element) => ShadowRoot | null} */
const openRootOf = getterOf(Element.prototype, "shadowRoot");

/** @type {(element: Element, name: string) => string | null} */
export const attr = (element, name) => Element.prototype.getAttribute.call(element, name);
/** @type {(element: Element) => DOMRect} */
export const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);
/** @type {(element: Element, selector: string) => boolean} */
export const is = (element, selector) => Element.prototype.matches.call(element, selector);

/** The tag of a lent tab's banner, which is no part of the page; see hook/banner.js. */
export const BANNER = "tabwarden-banner";

/** @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @type {(element: Element) => ShadowRoot | undefined} */
export const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);

/**
 * The nodes that are rendered inside an element, in order.
 * @param {Element} element
 * @returns {Node[]}
 */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  } else if (element instanceof HTMLDetailsElement && !element.open) {
    return [...element.querySelectorAll(":scope > summary")];
  } else if (element instanceof HTMLHtmlElement) {
    return [...element.childNodes].filter((node) => !(node instanceof Element && tagOf(node) === BANNER));
  }
  const children = [];
  for (let node = firstChildOf(shadowOf(element) ?? element); node; node = nextSiblingOf(node)) children.push(node);
  return children;
}

/**
 * The element that a node is rendered inside.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // assignedSlot is null for closed roots, so ask the slots.
  for (const slot of shadowOf(parent)?.querySelectorAll("slot") ?? []) {
    if (slot.assignedNodes().includes(node)) return slot;
  }
  return parent;
}

/**
 * The element, then each of its ancestors.
 * @param {Element | null} element
 * @returns {Element[]}
 */
export function lineage(element) {
  const line = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/** @type {(inner: Element | null, outer: Element) => boolean} */
export const isWithin = (inner, outer) => lineage(inner).includes(outer);

/** @type {(element: Element | null, selector: string) => Element | undefined} */
export const nearest = (element, selector) => lineage(element).find((at) => is(at, selector));

/**
 * Whether the element is laid out and not made invisible. Opacity doesn't count.
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  if (Element.prototype.checkVisibility.call(element, { visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return getComputedStyle(element).display === "contents" && !!parent && isRendered(parent);
}

/**
 * The innermost element that a pointer at this place would hit.
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  if (hit && tagOf(hit) === BANNER) {
    hit.toggleAttribute("data-moved");
    hit = document.elementFromPoint(x, y);
  }
  for (let root = hit && shadowOf(hit); root; ) {
    const scope = root;
    const top = scope.elementFromPoint(x, y);
    // Slotted text reports its host, and then only the full stack shows the element around the slot.
    const inner = top !== hit ? top : scope.elementsFromPoint(x, y).find((each) => each.getRootNode() === scope);
    if (!inner) break;
    hit = inner;
    root = inner.getRootNode() === scope ? shadowOf(inner) : undefined;
  }
  return hit;
}

/** The innermost element that has the focus. */
export function focusedElement() {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? null) focused = inner;
  return focused;
}

/** @type {(element: Element) => boolean} */
export const isFrame = (element) =>
  element instanceof HTMLIFrameElement ||
  element instanceof HTMLFrameElement ||
  element instanceof HTMLEmbedElement ||
  (element instanceof HTMLObjectElement && !!element.contentWindow);

/** @type {(text: string) => string} */
export const squash = (text) => text.replace(/[\s\u200b]+/g, " ").trim();

/** @type {(text: string, limit: number) => string} */
export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text);

/** @type {(list: string) => Set<string>} */
export const setOf = (list) => new Set(list.split(" "));
