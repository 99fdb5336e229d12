// The ad blocker's style sheets in one document. They are adopted, which no CSP forbids and no mutation shows.

/**
 * @typedef {{groups: string[], others: string[]}} Generic
 * @typedef {{host: string, except: string[], selectors: string[], usesGeneric: boolean}} Own
 * @typedef {{generic?: Generic, own?: Own, laid?: string, sheets: CSSStyleSheet[], holes: CSSStyleSheet, blocked: Set<string>}} Covering
 */

const HIDE = "{display:none!important}";
// The first rule of each of our sheets, by which a later session knows them.
const MARK = "tabwarden-blocker";
const HOLDERS = "img, iframe, frame, embed, object, video, input[type=image]";
const MOST_HOLES = 2000;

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
    const state = { sheets: [], holes: markedSheet(), blocked: new Set() };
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

/** @param {Covering} state */
function lay(state) {
  const { generic, own } = state;
  if (!own || (own.usesGeneric && !generic)) return;
  const wanted = JSON.stringify([own, generic?.groups.map((group) => group.length), generic?.others.length]);
  if (wanted === state.laid) return;
  const sheet = markedSheet();
  const { groups, others } = own.usesGeneric && generic ? generic : { groups: [], others: [] };
  const isKept = (/** @type {string} */ selector) => !own.except.includes(selector);
  for (const group of groups) hide(sheet, own.except.length ? group.split(",").filter(isKept).join() : group);
  for (const selector of [...others.filter(isKept), ...own.selectors]) hide(sheet, selector);
  Object.assign(state, { laid: wanted, sheets: [sheet, state.holes] });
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
  Object.assign(covering(), { own: undefined, laid: undefined, sheets: [] });
  adopt([]);
}

/**
 * Hides an element for as long as it has the address that was blocked.
 * @param {EventTarget | null} element
 * @param {Covering} state
 */
function closeHole(element, { blocked, holes }) {
  if (!blocked.size || !(element instanceof Element) || !element.matches(HOLDERS) || holes.cssRules.length > MOST_HOLES) return;
  const { currentSrc, src, data } = /** @type {HTMLImageElement & HTMLObjectElement} */ (element);
  const name = ["src", "srcset", "data"].find((each) => element.hasAttribute(each));
  if (name && blocked.has((currentSrc || src || data || "").split("#")[0])) {
    hide(holes, `${element.localName}[${name}="${CSS.escape(element.getAttribute(name) ?? "")}"]`);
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
