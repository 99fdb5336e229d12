// How an attachment or a tool's result looks, whether it is about to be sent or was sent long ago.
import { h } from "../dom.js";
import { watchingMoves } from "../guard.js";
import { icon } from "../icons.js";
import { passage } from "../steps.js";
import { hostOf, oneLine, sentence } from "../text.js";

/** @import { Attachment } from "./shapes.js" */

/** @type {Record<string, string>} */
const KIND_NAMES = {
  page: "Page",
  live: "Live page",
  selection: "Selection",
  element: "Element",
  screenshot: "Screenshot",
  image: "Image",
  pdf: "PDF",
};

/**
 * @param {string} base64 A JPEG or a PNG.
 * @param {string} alt
 */
export function picture(base64, alt) {
  return h("img", { alt, src: `data:image/${base64.startsWith("iVBOR") ? "png" : "jpeg"};base64,${base64}` });
}

/**
 * An attachment in one line: a small picture, what it is and where it is from.
 * @param {Attachment} attachment
 */
export function attachmentLabel({ kind, title, url, text, images }) {
  const kindName = KIND_NAMES[kind] ?? oneLine(kind);
  const excerpt = ["selection", "element"].includes(kind) && text?.slice(0, 80).trim().replace(/\s+/g, " ");
  const name = excerpt ? `“${excerpt}”` : ["page", "image", "pdf"].includes(kind) && title;
  return [
    images?.length ? picture(images[0], "") : icon(/** @type {import("../icons.js").IconName} */ (kind)),
    ...(name ? [h("span", { class: "unseen" }, `${kindName}: `)] : []),
    h("bdi", { class: "name clipped" }, oneLine(name || kindName)),
    // A host is cut at its start: its end says whose it is.
    ...(hostOf(url) ? [h("span", { class: "host clipped" }, h("bdi", { dir: "ltr" }, hostOf(url)))] : []),
  ];
}

/**
 * @param {{ title?: string, url?: string, text?: string, images?: string[] }} content
 * @param {string} [textLabel]
 */
export function contentParts({ title, url, text, images }, textLabel = "Text") {
  return [
    ...(title ? [h("p", { class: "title" }, oneLine(title))] : []),
    ...(url ? [h("p", { class: "origin scroll" }, oneLine(url))] : []),
    ...(text ? [passage(textLabel, text, "words")] : []),
    ...(images ?? []).map((image) => picture(image, "The picture that the model gets")),
  ];
}

/**
 * A line that expands to something that is fetched only then.
 * @param {HTMLElement} summary
 * @param {() => Promise<{ parts: Node[], error?: { message: string } }>} load
 */
export function expandable(summary, load) {
  const body = h("div", { class: "content stack" });
  const element = h("details", {}, summary, body);
  let latest = 0;

  async function refresh() {
    const mine = ++latest;
    if (!element.open) return body.replaceChildren();
    const { parts, error } = await load();
    if (error) parts.push(h("p", { class: "error" }, sentence(error.message)));
    // A picture has no height until it is decoded, and would then move a card unnoticed.
    await Promise.allSettled(parts.map((part) => part instanceof HTMLImageElement && part.decode()));
    if (mine === latest) watchingMoves(() => body.replaceChildren(...parts));
  }

  element.addEventListener("toggle", refresh);
  return { element, refresh };
}
