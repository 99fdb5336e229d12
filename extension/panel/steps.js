// What a card says will be done. Nothing here is ever cut off: long text scrolls, and says how long it is.
import { h } from "./dom.js";
import { siteWarning } from "./parts.js";
import { capitalized, oneLine, originOf, visible } from "./text.js";

/** @type {Record<string, string>} */
const TEXT_LABELS = { select: "Option", press: "Keys", upload: "Files", "go to": "Address", "run script": "Code" };

/**
 * @param {string} label
 * @param {string} text
 * @param {"words" | "code" | "quote"} style
 */
export function passage(label, text, style) {
  const lines = text.split("\n").length;
  const size = lines > 4 ? `${lines} lines, ${text.length} characters` : text.length > 120 ? `${text.length} characters` : "";
  const body = h(style === "quote" ? "blockquote" : "pre", { class: `scroll ${style}` }, visible(text));
  return h("div", { class: "passage" }, h("p", { class: "label" }, size ? `${label} (${size})` : label), body);
}

/**
 * @param {string | undefined} url
 * @param {string | undefined} origin
 */
function departure(url, origin) {
  const destination = originOf(url);
  if (!destination || destination === originOf(origin)) return [];
  const warning = siteWarning("Leaves this site for");
  warning.update(destination);
  return [warning.element];
}

/**
 * @param {import("../protocol.js").Step} step
 * @param {string} [origin]
 */
export function stepItem({ action, element, to, text, link, ordinary, later }, origin) {
  const [style, mark] = later ? ["", "Will ask again"] : ordinary ? ["", "Ordinary"] : ["amber", "Consequential"];
  const head = h("p", { class: "spread" }, h("strong", {}, capitalized(action)), h("span", { class: `tag ${style}` }, mark));
  const item = h("li", { class: "step" }, head);
  if (later) {
    const words = [element, to && `to ${to}`, text, link].filter(Boolean).join("\n");
    if (words) item.append(passage("In the agent’s words", words, "quote"));
    return item;
  }
  if (element) item.append(h("p", { class: "element scroll" }, oneLine(element)));
  if (to) item.append(h("p", { class: "label" }, "To"), h("p", { class: "element scroll" }, oneLine(to)));
  if (text) {
    const exact = ["run script", "go to", "upload"].includes(action);
    item.append(passage(TEXT_LABELS[action] ?? "Text", text, exact ? "code" : "words"));
  } else if (action.startsWith("type")) {
    item.append(h("p", { class: "label" }, "No text: this empties the field."));
  }
  if (link) item.append(passage("Leads to", link, "code"));
  item.append(...departure(action === "go to" ? text || link : link, origin));
  return item;
}
