// An element as an approval card shows it, and all that must stay as it is for the approval to hold.
import { attr, is, lineage, nearest, squash } from "../../cdp/page/dom.js";
import { isEditable } from "../../cdp/page/fields.js";
import { elementOf } from "../../cdp/page/ids.js";
import { ITEMS } from "./context.js";
import { controlAround, facts } from "./facts.js";
import { standaloneLine } from "./line.js";
import { looking } from "./probe.js";
import { nameOf } from "./roles.js";

const SEALED_TEXT = 1000;
// A countdown or an age goes on while a card is open. Any other number may be a price or an id.
const TIMES = /\d+(:\d\d)+|\d+ ?(s|secs?|seconds?|min|mins|minutes?)\b/g;

/**
 * Where a control's link leads or its form is sent, and how.
 * @param {Element} element
 */
function aimOf(element) {
  const link = nearest(element, "a[href], area[href]");
  const { form } = /** @type {HTMLButtonElement} */ (is(element, "button, input, select, textarea") ? element : {});
  const ofForm = (/** @type {string} */ name) => attr(element, `form${name}`) ?? (form ? attr(form, name) : null);
  const address = link ? attr(link, "href") : form ? (ofForm("action") ?? "") : null;
  const manner = link ? [attr(link, "target"), attr(link, "download")] : [ofForm("method"), ofForm("target")];
  const destination = address === null ? "" : (URL.parse(address, document.baseURI)?.href ?? address);
  // A form with no action follows the page's own address, whose anchor doesn't matter.
  return { destination: link ? destination : destination.split("#")[0], manner };
}

/** @param {number} id */
export function seal(id) {
  const { value: structure } = facts(id);
  return looking(() => {
    const element = controlAround(elementOf(id));
    const isWholePage = is(element, "html, body");
    const holdsTyping = lineage(element).some(isEditable);
    const { role, name, near, states } = isWholePage
      ? { role: "the page", name: "", near: "", states: "" }
      : standaloneLine(element);
    const { destination, manner } = aimOf(element);
    const timeless = (/** @type {string} */ text) => squash(text.slice(0, SEALED_TEXT).replace(TIMES, ""));
    const textOf = (/** @type {Element | undefined} */ holder) => timeless(holder?.textContent ?? "");
    // A list that reuses its elements gives the same button another row.
    const wording = isWholePage || holdsTyping ? [] : [textOf(element), textOf(nearest(element, ITEMS))];
    const submitted = is(element, "button, [type=submit], [type=checkbox], [type=radio]") ? attr(element, "value") : null;
    if (element instanceof HTMLSelectElement)
      wording.push(...[...element.options].map(({ label, value }) => `${label}=${value}`));
    const hint = name ? "" : (/\bhint="(?:[^"\\]|\\.)*"/.exec(states ?? "")?.[0] ?? "");
    return {
      line: { role, name, near: name && !nearest(element, ITEMS) ? "" : near, states: structure.checked ? "checked" : hint },
      destination,
      mark: JSON.stringify([
        { ...structure, holdsSecret: false },
        timeless(nameOf(element) || (holdsTyping ? "" : (near ?? ""))),
        attr(element, "name"),
        submitted,
        manner,
        wording,
      ]),
    };
  });
}
