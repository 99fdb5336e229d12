// The ad blocker's style sheets in one document. They are adopted, which no CSP forbids and no mutation shows.

/**
 * @typedef {{bare: string, others: string[]}} Generic
 * @typedef {{host: string, except: string[], selectors: string[], usesGeneric: boolean}} Own
 * @typedef {{generic?: Generic, own?: Own, laid?: string, surveyor?: MutationObserver, sheets: CSSStyleSheet[], holes: CSSStyleSheet, blocked: Set<string>, closed: Set<string>}} Covering
 */

const HIDE = "{display:none!important}";
// The first rule of each of our sheets, by which a later session knows them.
const MARK = "tabwarden-blocker";
const HOLDERS = "img, iframe, frame, embed, object, video, input[type=image]";
const NAMED = "[id], [class]";
const MOST_HOLES = 2000;
// Past this many mutations, hearing of each costs more than parsing the whole list once.
const MOST_MUTATIONS = 3000;
// A document of this many bytes will have more, and while its head waits for scripts the parsing is free.
const LONG_DOCUMENT = 150_000;
// Chrome ignores the selectors of one rule past its first 8,192.
const SELECTORS_PER_RULE = 1000;
// A form's fields shadow its methods.
const { getAttribute } = Element.prototype;

function markedSheet() {
  const sheet = new CSSStyleSheet();
  sheet.insertRule(`${MARK}{}`);
  return sheet;
}

/** @param {CSSStyleSheet[]} sheets */
function adopt(sheets) {
  const isOurs = (/** @type {CSSStyleSheet} */ sheet) => /** @type {CSSStyleRule} */ (sheet.cssRules[0])?.selectorText === MARK;
  const now = [...document.adoptedStyleSheets];
  const wanted = [...now.filter((sheet) => !isOurs(sheet)), ...sheets];
  if (wanted.length !== now.length || wanted.some((sheet) => !now.includes(sheet))) document.adoptedStyleSheets = wanted;
}

/**
 * The scripts of one world share this, in whichever order they run.
 * @returns {Covering}
 */
function covering() {
  const key = Symbol.for(MARK);
  if (!Reflect.has(globalThis, key)) {
    /** @type {Covering} */
    const state = { sheets: [], holes: markedSheet(), blocked: new Set(), closed: new Set() };
    Reflect.set(globalThis, key, state);
    // An app may assign its own list of sheets as it starts.
    for (const type of ["DOMContentLoaded", "load"]) addEventListener(type, () => state.own && adopt(state.sheets));
    // A request can be ahead of its element.
    for (const type of ["error", "load"]) document.addEventListener(type, ({ target }) => closeHole(target, state), true);
  }
  return Reflect.get(globalThis, key);
}

/**
 * @param {CSSStyleSheet} sheet
 * @param {string} selector
 */
function hide(sheet, selector) {
  try {
    sheet.insertRule(selector + HIDE, sheet.cssRules.length);
  } catch {
    // This Chrome doesn't know the selector, which spoils no other.
  }
}

/**
 * Searches a sorted list where it lies, as making a set of it would take each document milliseconds.
 * @param {string} list Each entry has a comma before and after it.
 * @param {string} wanted
 */
function isListed(list, wanted) {
  for (let [low, high] = [0, list.length - 1]; low < high; ) {
    const start = list.lastIndexOf(",", (low + high) >> 1);
    const end = list.indexOf(",", start + 1);
    const entry = list.slice(start + 1, end);
    if (entry === wanted) return true;
    if (entry < wanted) low = end;
    else high = start;
  }
  return false;
}

/** The size is known once the response has arrived, which is often ahead of the parser. */
function isLongDocument() {
  if (document.readyState !== "loading") return false;
  const [response] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return response?.decodedBodySize > LONG_DOCUMENT;
}

/**
 * Hides each listed id and class as the first element gets it, which is ahead of the next script and the next paint.
 * Of the many thousands a page has few, and to parse them all would slow each small page and frame.
 * @param {string} list
 * @param {string[]} except
 * @param {CSSStyleSheet} sheet
 */
function hideAsSeen(list, except, sheet) {
  const settled = new Set(except);
  const consider = (/** @type {string} */ selector) => {
    if (settled.has(selector) || !isListed(list, selector)) return;
    settled.add(selector);
    hide(sheet, selector);
  };
  const seen = new Set([""]);
  const look = (/** @type {Element} */ element) => {
    const [id, classes] = [getAttribute.call(element, "id"), getAttribute.call(element, "class") ?? ""];
    if (id) consider(`#${id}`);
    if (seen.has(classes)) return;
    seen.add(classes);
    for (const name of classes.split(/\s+/)) consider(`.${name}`);
  };
  let mutations = 0;
  const surveyor = new MutationObserver((records) => {
    mutations += records.length;
    if (mutations > MOST_MUTATIONS || isLongDocument()) {
      surveyor.disconnect();
      const rest = list.split(",").filter((selector) => selector && !settled.has(selector));
      while (rest.length) hide(sheet, rest.splice(-SELECTORS_PER_RULE).join());
      return;
    }
    /** @type {Set<Node>} */
    const searched = new Set();
    for (const record of records) {
      const { target } = record;
      if (record.type === "attributes") look(/** @type {Element} */ (target));
      // The parser reports each node by itself, and most lie in one that has just been searched.
      else if (searched.has(target)) searched.add(record.addedNodes[0]);
      else {
        for (const node of record.addedNodes) {
          if (!(node instanceof Element)) continue;
          look(node);
          node.querySelectorAll(NAMED).forEach(look);
          searched.add(node);
        }
      }
    }
  });
  surveyor.observe(document, { subtree: true, childList: true, attributeFilter: ["id", "class"] });
  document.querySelectorAll(NAMED).forEach(look);
  return surveyor;
}

/** @param {Covering} state */
function lay(state) {
  const { generic, own } = state;
  if (!own || (own.usesGeneric && !generic)) return;
  const wanted = JSON.stringify([own, generic?.bare.length, generic?.others.length]);
  if (wanted === state.laid) return;
  const sheet = markedSheet();
  const { bare, others } = own.usesGeneric && generic ? generic : { bare: "", others: [] };
  for (const selector of [...others.filter((other) => !own.except.includes(other)), ...own.selectors]) hide(sheet, selector);
  state.surveyor?.disconnect();
  Object.assign(state, {
    laid: wanted,
    sheets: [sheet, state.holes],
    surveyor: bare.length > 2 ? hideAsSeen(bare, own.except, sheet) : undefined,
  });
  adopt(state.sheets);
}

/** @param {Generic} generic */
export function coverGenerically(generic) {
  lay(Object.assign(covering(), { generic }));
}

/** @param {Own} own */
export function coverHost(own) {
  if (location.hostname.replace(/\.$/, "") === own.host) lay(Object.assign(covering(), { own }));
}

export function uncover() {
  covering().surveyor?.disconnect();
  Object.assign(covering(), { own: undefined, laid: undefined, sheets: [] });
  adopt([]);
}

/**
 * Hides an element for as long as it has the address that was blocked.
 * @param {EventTarget | null} element
 * @param {Covering} state
 */
function closeHole(element, { blocked, holes, closed }) {
  if (!blocked.size || !(element instanceof Element) || !element.matches(HOLDERS) || closed.size > MOST_HOLES) return;
  const { currentSrc, src, data } = /** @type {HTMLImageElement & HTMLObjectElement} */ (element);
  const name = ["src", "srcset", "data"].find((each) => element.hasAttribute(each));
  if (name && blocked.has((currentSrc || src || data || "").split("#")[0])) {
    const selector = `${element.localName}[${name}="${CSS.escape(element.getAttribute(name) ?? "")}"]`;
    if (!closed.has(selector)) hide(holes, selector);
    closed.add(selector);
  }
}

/** @param {string[]} urls */
export function closeHoles(urls) {
  const state = covering();
  for (const url of urls) if (state.blocked.size < MOST_HOLES) state.blocked.add(url);
  // A blank frame has no host, and so no sheets yet.
  if (!state.sheets.length) adopt(Object.assign(state, { sheets: [state.holes] }).sheets);
  for (const element of document.querySelectorAll(HOLDERS)) closeHole(element, state);
}
