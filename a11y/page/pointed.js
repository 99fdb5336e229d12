// What the person has pointed at: their selection, an image, the media, or an element that they picked.
import { conceal, sensitiveKind } from "../../cdp/page/conceal.js";
import { attr, focusedElement, isRendered } from "../../cdp/page/dom.js";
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

/** The players, the one that is playing first, and then what the page names as its media for sharing. */
export function pageMedia() {
  return looking(() => {
    const players = queryAll("video, audio").filter((each) => each instanceof HTMLMediaElement);
    const played = players
      .sort((a, b) => Number(a.paused) - Number(b.paused))
      .map((player) => ({
        kind: player.localName,
        url: player.srcObject ? "blob:" : player.currentSrc || player.src || player.querySelector("source")?.src || "",
        title: player.title || player.ariaLabel || "",
        isProtected: Boolean(player.mediaKeys),
      }));
    const named = queryAll('meta[property^="og:"]').flatMap((meta) => {
      const kind = attr(meta, "property")?.match(/^og:(video|audio|image)(:url|:secure_url)?$/)?.[1];
      const content = attr(meta, "content");
      return kind && content ? { kind, url: URL.parse(content, document.baseURI)?.href ?? "", title: "" } : [];
    });
    return [...played, ...named]
      .filter(({ url }) => url)
      .map((medium) => ({
        ...medium,
        url: /^https?:/.test(medium.url) ? conceal(medium.url) : "",
        title: conceal(medium.title),
      }));
  });
}
