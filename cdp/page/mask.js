// Blanks sensitive fields and refused frames while a picture is taken. The page draws the masks itself,
// through the animation API, so they follow every transform and leave the DOM alone.
import { conceal, concealsAnything, refreshConcealed, sensitiveFields } from "./conceal.js";
import { BANNER, isFrame, isRendered } from "./dom.js";
import { idOf, Refusal } from "./ids.js";
import { nextFrame } from "./settle.js";
import { allRoots, queryAll, refreshSurvey } from "./survey.js";

const BLANK = { filter: "contrast(0)", backgroundColor: "#888", color: "transparent" };
const LONGEST_MASK = 45_000;

/** @type {Animation[]} */
let masks = [];

export function allText() {
  refreshSurvey();
  const values = queryAll("input, textarea").map((field) => /** @type {HTMLInputElement} */ (field).value);
  return [...allRoots().map((root) => (root instanceof Document ? root.body : root)?.textContent), ...values].join("\n");
}

/**
 * The elements whose text or value shows something that is concealed.
 * @param {string[]} more Values to conceal besides those that this document knows of.
 */
function reflectingElements(more) {
  const shows = (/** @type {string} */ text) => conceal(conceal(text), more) !== text;
  const found = queryAll("input, textarea").filter((field) => shows(/** @type {HTMLInputElement} */ (field).value));
  for (const root of allRoots()) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const { parentElement, nodeValue } = texts.currentNode;
      const holder = parentElement ?? /** @type {ShadowRoot} */ (root).host;
      if (shows(nodeValue ?? "")) found.push(holder);
    }
  }
  return found;
}

/**
 * @param {number[]} readableFrames Every other frame is blanked.
 * @param {string[]} values
 */
export async function mask(readableFrames, values) {
  refreshConcealed();
  const filled = sensitiveFields.filter(({ value }) => value);
  const frames = queryAll("iframe, frame, object, embed").filter(
    (frame) => isFrame(frame) && !readableFrames.includes(idOf(frame)),
  );
  const blanked = [...filled, ...frames, ...(concealsAnything() || values.length ? reflectingElements(values) : [])].filter(
    isRendered,
  );
  masks = blanked.map((element) => element.animate([BLANK, BLANK], LONGEST_MASK));
  if (blanked.some((element) => getComputedStyle(element).filter !== BLANK.filter)) {
    throw new Refusal("sensitive", "the page's styles prevent masking a sensitive field or frame. Read the tree instead.");
  }
  if (hideBanners(true) || masks.length) await nextFrame();
}

/** @param {boolean} hidden */
function hideBanners(hidden) {
  const banners = document.querySelectorAll(`:root > ${BANNER}`);
  for (const banner of banners) banner.toggleAttribute("data-hidden", hidden);
  // One that is put up while the picture is taken must stay out of it too.
  if (hidden) bannerWatch.observe(document.documentElement, { childList: true });
  else bannerWatch.disconnect();
  return banners.length > 0;
}

const bannerWatch = new MutationObserver(() => hideBanners(true));

export function unmask() {
  for (const animation of masks.splice(0)) animation.cancel();
  hideBanners(false);
}
