// What the person has pointed at: their selection, an image, or an element that they picked.
import { conceal, sensitiveKind } from "../../cdp/page/conceal.js";
import { focusedElement, isRendered } from "../../cdp/page/dom.js";
import { idOf } from "../../cdp/page/ids.js";
import { queryAll } from "../../cdp/page/survey.js";
import { looking } from "./probe.js";

export function selectedText() {
  return looking(() => {
    const focused = focusedElement();
    return focused && sensitiveKind(focused) ? "" : conceal(String(getSelection() ?? "")).trim();
  });
}

/** @param {string} url */
export function imageFrom(url) {
  return looking(() => {
    const images = /** @type {HTMLImageElement[]} */ (queryAll("img")).filter(
      (each) => each.currentSrc === url && isRendered(each),
    );
    const [largest] = images.sort((a, b) => b.width - a.width);
    return largest ? idOf(largest) : 0;
  });
}

/** @param {Node} node */
export function idIfOwn(node) {
  return node.ownerDocument === document && node instanceof Element ? idOf(node) : 0;
}

export function pageIdentity() {
  return looking(() => ({ title: conceal(document.title), type: document.contentType }));
}
