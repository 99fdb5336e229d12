// The visible page as plain HTML, for Markdown, and as an outline of its elements.
import { conceal, sensitiveKind } from "../../cdp/page/conceal.js";
import {
  attr,
  childrenOf,
  is,
  isFrame,
  isRendered,
  isWithin,
  setOf,
  shadowOf,
  shorten,
  squash,
  tagOf,
} from "../../cdp/page/dom.js";
import { elementOf, idOf } from "../../cdp/page/ids.js";
import { adoptRoot, queryAll } from "../../cdp/page/survey.js";
import { consider, looking } from "./probe.js";
import { inReadingOrder, isExcluded, isFolded, isShown, shownRoots } from "./shown.js";
import { labelled } from "./states.js";

const KEPT_TAGS = setOf(
  "h1 h2 h3 h4 h5 h6 p ul ol li table thead tbody tfoot tr th td caption pre code em strong b i del s blockquote hr br a article section",
);
const TAGS_BY_ROLE = new Map(
  Object.entries({
    table: "table",
    grid: "table",
    treegrid: "table",
    row: "tr",
    cell: "td",
    gridcell: "td",
    columnheader: "th",
    rowheader: "th",
  }),
);
const KEPT_ATTRIBUTES = ["colspan", "rowspan", "start"];
const PAGE_FURNITURE = "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], body > header, body > footer";
const NOT_PROSE = "input, select, textarea, svg, canvas, video, audio";
const OUTLINED_ATTRIBUTES = ["role", "name", "type", "href", "src", "for", "data-testid", "aria-label"];
const MOST_ALIKE = 3;

/** @type {(text: string) => string} */
const escapeHtml = (text) => conceal(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @type {Range | undefined} While it is set, cleanHtml keeps only what lies in it. */
let keptRange;

/** @param {Node} node A shadow tree goes with its host. */
function isOutsideRange(node) {
  return keptRange && node.getRootNode() === keptRange.startContainer.getRootNode() && !keptRange.intersectsNode(node);
}

/** @param {Text} node */
function keptText(node) {
  const start = node === keptRange?.startContainer ? keptRange.startOffset : 0;
  return node.data.slice(start, node === keptRange?.endContainer ? keptRange.endOffset : undefined);
}

/**
 * @param {Node} node
 * @param {boolean} showsText
 * @param {boolean} [betweenCells] It lies in a table but in none of its cells, where a box would break the table.
 * @returns {string}
 */
function cleanHtml(node, showsText, betweenCells) {
  if (isOutsideRange(node)) return "";
  if (node instanceof Text) return showsText ? escapeHtml(keptText(node)) : "";
  if (!(node instanceof Element) || isExcluded(node) || is(node, keptRange ? NOT_PROSE : `${NOT_PROSE}, ${PAGE_FURNITURE}`))
    return "";
  const style = getComputedStyle(node);
  const isInline = style.display.startsWith("inline") || style.display === "contents";
  if (style.display === "none" || (!isInline && isFolded(node, style))) return "";
  const isVisible = style.visibility === "visible";
  if (isFrame(node)) return isVisible ? `<tabwarden-frame>${idOf(node)}</tabwarden-frame>` : "";
  if (node instanceof HTMLImageElement) {
    const source = node.currentSrc.startsWith("http") ? node.currentSrc : "";
    return isVisible && node.alt
      ? source
        ? `<img src="${escapeHtml(source)}" alt="${escapeHtml(node.alt)}">`
        : escapeHtml(node.alt)
      : "";
  }
  const role = attr(node, "role") ?? "";
  const heading = role === "heading" && `h${Math.min(6, Number(attr(node, "aria-level")) || 2)}`;
  const tag = heading || TAGS_BY_ROLE.get(role) || (KEPT_TAGS.has(tagOf(node)) ? tagOf(node) : "");
  const inner = inReadingOrder(childrenOf(node))
    .map((child) => cleanHtml(child, isVisible, tag === "table" || (betweenCells && tag !== "td" && tag !== "th")))
    .join("");
  if (betweenCells && !tag) return inner;
  if (tag === "a") {
    const { href } = /** @type {HTMLAnchorElement} */ (node);
    const leadsAway = /^(https?|mailto|tel):/.test(href) && !attr(node, "href")?.startsWith("#");
    return leadsAway && inner.trim() ? `<a href="${escapeHtml(href)}">${inner}</a>` : inner;
  }
  if (!tag) return isInline ? (is(node, "button") ? ` ${inner} ` : inner) : `<div>${inner}</div>`;
  const attributes = KEPT_ATTRIBUTES.map((name) =>
    Number(attr(node, name)) ? ` ${name}="${Math.min(1000, Number(attr(node, name)))}"` : "",
  );
  return tag === "br" || tag === "hr" ? `<${tag}>` : `<${tag}${attributes.join("")}>${inner}</${tag}>`;
}

/** The main content as HTML with nothing hidden or decorative in it, and the page's JSON-LD. */
export function content() {
  return looking(() => {
    const roots = shownRoots();
    const marked = queryAll("main, [role=main]").filter((element) => isShown(element, roots));
    const mains = marked.filter((element) => !marked.some((other) => other !== element && isWithin(element, other)));
    const html = (mains.length ? mains : roots).map((root) => cleanHtml(root, true)).join("");
    const data = queryAll('script[type="application/ld+json"]').map((script) => conceal(script.textContent ?? ""));
    return { html, isMarked: mains.length > 0 || roots[0] !== document.documentElement, title: conceal(document.title), data };
  });
}

/** The selection as content gives a page. */
export function selectedContent() {
  return looking(() => {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    const common = range?.commonAncestorContainer;
    const holder = common instanceof Element ? common : common?.parentElement;
    if (!holder || range?.collapsed) return { html: "" };
    // Rows need their table, and code its block. A few words of one item or cell are no list or table.
    const root = holder.closest(is(holder, "tr, thead, tbody, tfoot") ? "table" : "pre") ?? holder.closest("a") ?? holder;
    keptRange = range;
    try {
      return { html: (is(root, "li, td, th") ? childrenOf(root) : [root]).map((node) => cleanHtml(node, true)).join("") };
    } finally {
      keptRange = undefined;
    }
  });
}

/** @param {Element} element */
function selectorOf(element) {
  const id = attr(element, "id");
  const classes = [...element.classList].slice(0, 4).map((name) => `.${CSS.escape(name)}`);
  return tagOf(element) + (id ? `#${CSS.escape(id)}` : "") + classes.join("");
}

/**
 * @param {Element} element
 * @param {number} depth
 * @param {number} deepest
 * @param {{depth: number, text: string, frame?: number}[]} lines
 */
function outlineElement(element, depth, deepest, lines) {
  consider(element);
  const root = shadowOf(element);
  if (root) adoptRoot(root);
  const nodes = sensitiveKind(element) || is(element, "textarea, svg") ? [] : childrenOf(element);
  const children = nodes
    .filter((node) => node instanceof Element)
    .filter((child) => !is(child, "script, style, template, link, meta"));
  const text = squash(nodes.map((node) => (node instanceof Text ? node.data : " ")).join(""));
  const isHidden = !isRendered(element) && !is(element, "option, optgroup");
  const words = [shorten(conceal(selectorOf(element)), 120)];
  for (const name of OUTLINED_ATTRIBUTES) {
    const value = attr(element, name);
    if (value) words.push(labelled(name, value, value.startsWith("data:") ? 20 : 200));
  }
  if (root) words.push("shadow-host");
  if (isHidden) words.push("hidden");
  else if (text) words.push(JSON.stringify(shorten(conceal(text), 60)));
  const stops = depth >= deepest || isHidden;
  if (stops && children.length) words.push(`(${children.length} inside)`);
  lines.push({ depth, text: words.join(" "), frame: isFrame(element) && !stops ? idOf(element) : undefined });

  let alike = 0;
  for (const [index, child] of stops ? [] : children.entries()) {
    const kind = selectorOf(child);
    alike = index && selectorOf(children[index - 1]) === kind ? alike + 1 : 1;
    if (alike <= MOST_ALIKE) outlineElement(child, depth + 1, deepest, lines);
    else if (!children[index + 1] || selectorOf(children[index + 1]) !== kind) {
      lines.push({ depth: depth + 1, text: `(${alike - MOST_ALIKE} more ${shorten(conceal(kind), 120)})` });
    }
  }
}

/**
 * @param {number} id 0 for the body.
 * @param {number} deepest
 */
export function outline(id, deepest) {
  return looking(() => {
    /** @type {{depth: number, text: string, frame?: number}[]} */
    const lines = [];
    outlineElement(id ? elementOf(id) : (document.body ?? document.documentElement), 0, deepest, lines);
    return lines;
  });
}
