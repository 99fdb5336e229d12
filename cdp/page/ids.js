// Numbers that stand for elements on the Go side. A number is never given out twice.

/** @type {WeakMap<Element, number>} */
const idByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementById = new Map();
/** @type {FinalizationRegistry<number>} */
const collected = new FinalizationRegistry((id) => elementById.delete(id));
let lastId = 0;

/** A failure that the caller should hear about, with one of the tool error codes. */
export class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message Our own words.
   * @param {string} [quote] Text from the page.
   */
  constructor(code, message, quote = "") {
    super(message);
    this.code = code;
    this.quote = quote;
  }
}

/** @param {Element} element */
export function idOf(element) {
  let id = idByElement.get(element);
  if (!id) {
    id = ++lastId;
    idByElement.set(element, id);
    elementById.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/**
 * The element, if it is still in this document.
 * @param {number} id
 */
export function liveElement(id) {
  const element = elementById.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

/** @param {number} id */
export function elementOf(id) {
  const element = liveElement(id);
  if (element) return element;
  throw new Refusal("stale", "the element was removed or replaced. Look again and use the new ref.");
}

/** @param {number[]} ids */
export function elementsOf(ids) {
  return ids.map(elementOf);
}
