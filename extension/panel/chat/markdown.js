// Builds an answer from the server's tree of its Markdown. Only these tags are made, and nothing is ever loaded.
import { h } from "../dom.js";
import { hostOf, originOf, visible } from "../text.js";

/** @import { Block } from "./shapes.js" */

const LINE_TAGS = /** @type {const} */ ([
  "p",
  "h1",
  "h2",
  "h3",
  "h4",
  "h5",
  "h6",
  "blockquote",
  "pre",
  "ul",
  "ol",
  "li",
  "tr",
  "br",
]);
const TAGS = /** @type {const} */ ([...LINE_TAGS, "hr", "table", "th", "td", "em", "strong", "del", "code"]);
const ALIGNMENTS = ["left", "center", "right"];

/** @param {string} address */
const bare = (address) => address.trim().replace(/^https?:\/\/|\/$/g, "");

/**
 * @param {string | undefined} href
 * @param {(Node | string)[]} children
 */
function link(href, children) {
  if (!href || !originOf(href)) return h("span", {}, ...children);
  const url = new URL(href);
  const anchor = h("a", { href: url.href, title: url.href, target: "_blank", rel: "noreferrer noopener" }, ...children);
  // A name before an "@" reads like the host.
  const isPlain = !url.username && !url.password && bare(anchor.textContent) === bare(url.href);
  return isPlain ? anchor : h("span", {}, anchor, " ", h("span", { class: "destination" }, `(${hostOf(href)})`));
}

/**
 * @param {Block} block
 * @param {boolean} [exact] In code and links, where a character that can't be seen would mislead.
 * @returns {Node}
 */
export function build(block, exact = false) {
  if (typeof block === "string") return new Text(exact ? visible(block) : block);
  const children = (block.children ?? []).map((child) => build(child, exact || ["pre", "code", "a"].includes(block.tag)));
  if (block.tag === "a") return link(block.href, children);
  const element = h(TAGS.find((tag) => tag === block.tag) ?? "span");
  for (const child of children) element.append(child);
  if (element instanceof HTMLOListElement && Number.isInteger(block.start)) element.start = Number(block.start);
  if (block.align && ALIGNMENTS.includes(block.align)) element.style.textAlign = block.align;
  if (["p", "ul", "ol", "blockquote"].includes(block.tag)) element.dir = "auto";
  return block.tag === "table" ? h("div", { class: "wide" }, element) : element;
}

/**
 * The words alone, for reading aloud.
 * @param {Block} block
 * @returns {string}
 */
export function spoken(block) {
  if (typeof block === "string") return block;
  const words = (block.children ?? []).map(spoken).join(block.tag === "tr" ? ", " : "");
  return LINE_TAGS.some((tag) => tag === block.tag) ? `${words}\n` : words;
}
