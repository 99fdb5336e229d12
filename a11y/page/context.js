// Words that tell apart controls that have no name, or the same one.
import { CONTROLS } from "../../cdp/page/aim.js";
import { conceal } from "../../cdp/page/conceal.js";
import { attr, childrenOf, is, lineage, parentOf, shorten } from "../../cdp/page/dom.js";
import { isEditable } from "../../cdp/page/fields.js";
import { textIn } from "./shown.js";

const LONGEST_CONTEXT = 50;
export const ITEMS = "li, tr, article, [role=listitem], [role=row], [role=treeitem], [role=article]";

/**
 * The text that says what a control is for: its row's, or the closest beside it.
 * @param {Element} element
 */
export function nearbyText(element) {
  const line = lineage(element).slice(0, 7);
  const isOtherControl = (/** @type {Element} */ other) => other === element || is(other, "button, [role=button]");
  const item = line.slice(1).find((at) => is(at, ITEMS));
  const itemText = item ? textIn(item, LONGEST_CONTEXT, isOtherControl) : "";
  const siblingControls = item?.querySelectorAll(CONTROLS).length ?? 0;
  if (itemText && !(isEditable(element) && siblingControls > 1 && !is(/** @type {Element} */ (item), "tr"))) {
    return shorten(itemText, LONGEST_CONTEXT);
  }
  for (const at of line) {
    const parent = parentOf(at);
    const siblings = parent ? childrenOf(parent) : [];
    const index = siblings.indexOf(at);
    const before = siblings.slice(Math.max(0, index - 6), index).reverse();
    const after = siblings.slice(index + 1, index + 7);
    const labelFollows = is(element, "[type=checkbox], [type=radio], [role=checkbox], [role=radio]");
    for (const sibling of labelFollows ? [...after, ...before] : [...before, ...after]) {
      // Text that has fields of its own is about those.
      if (sibling instanceof Element && sibling.querySelector("input, select, textarea")) continue;
      const text = textIn(sibling, LONGEST_CONTEXT, isOtherControl);
      if (text) return shorten(text, LONGEST_CONTEXT);
    }
  }
  return "";
}

/**
 * What the markup calls a control that has no name: often the only clue to what an icon means.
 * @param {Element} element
 */
export function markupHint(element) {
  const icon = is(element, "img") ? element : element.querySelector("img, use, i[class], svg[class], span[class]");
  const source = icon && (attr(icon, "src") ?? attr(icon, "href"));
  const iconName =
    source && !source.startsWith("data:") ? source.split("?")[0].split(/[/#]/).at(-1) : icon && attr(icon, "class");
  const own = ["data-testid", "name", "id"].map((name) => attr(element, name)).find(Boolean);
  return shorten(conceal(own || iconName || attr(element, "class") || ""), 40);
}
