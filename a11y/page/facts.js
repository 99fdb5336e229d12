// What the guards need to know about an element or a page, by structure alone.
import { CONTROLS } from "../../cdp/page/aim.js";
import { conceal, refreshConcealed, secretFields, sensitiveFields, sensitiveKind } from "../../cdp/page/conceal.js";
import { attr, elementAt, focusedElement, is, isFrame, isRendered, lineage, nearest, tagOf } from "../../cdp/page/dom.js";
import { fieldFor, isEditable } from "../../cdp/page/fields.js";
import { frameMatrix } from "../../cdp/page/geometry.js";
import { elementOf, idOf, liveElement, Refusal } from "../../cdp/page/ids.js";
import { refreshSurvey } from "../../cdp/page/survey.js";
import { standaloneLine } from "./line.js";
import { consider, looking } from "./probe.js";
import { roleOf } from "./roles.js";
import { isShown, shownRoots } from "./shown.js";
import { shownValue, statesOf } from "./states.js";

const SCRIPT_LINKS = `[href=""], [href="#"], [href="#!"], [href="#0"], [data-method], [data-turbo-method], [hx-post], [hx-put], [hx-patch], [hx-delete]`;

/**
 * The control that input to an element goes to.
 * @param {Element} target
 */
export function controlAround(target) {
  return nearest(target, CONTROLS) ?? lineage(target).find((at) => at instanceof HTMLLabelElement)?.control ?? target;
}

/** @param {number} id */
export function facts(id) {
  return looking(() => {
    const target = elementOf(id);
    const element = controlAround(target);
    const link = nearest(target, "a[href], area[href]");
    const { form } = /** @type {HTMLButtonElement} */ (is(element, "button, input, select, textarea") ? element : {});
    const role = roleOf(element) || roleOf(target);
    const select = /** @type {HTMLSelectElement | undefined} */ (nearest(element, "select"));
    const submits = !!form && is(element, "[type=submit], [type=image], button:not([type=button], [type=reset])");
    const discloses = is(element, "summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false])");
    return {
      role,
      tag: tagOf(element),
      type: element instanceof HTMLInputElement ? element.type : "",
      select: select ? idOf(select) : 0,
      dropdown:
        select && !select.multiple && select.size < 2 && getComputedStyle(select).appearance !== "base-select" ? idOf(select) : 0,
      chooses: !link && !submits && !is(element, "[type=checkbox], [type=radio]") && (role !== "button" || discloses),
      sensitive: sensitiveKind(element),
      holdsSecret: secretFields.has(element) && !!(/** @type {HTMLInputElement} */ (element).value),
      checked: is(element, ":checked, [aria-checked=true]"),
      editable: lineage(element).some(isEditable),
      link: link ? (URL.parse(attr(link, "href") ?? "", document.baseURI)?.href ?? "") : "",
      isScriptLink: !!link && is(link, SCRIPT_LINKS),
      downloads: !!link && attr(link, "download") !== null,
      submits,
      discloses,
      searches: role === "searchbox" || !!nearest(element, "search, [role=search]"),
      isMedia: element instanceof HTMLMediaElement,
    };
  });
}

/**
 * The field that typing into an element means, and its facts.
 * @param {number} id
 */
export function fieldFacts(id) {
  const field = fieldFor(id);
  const look = facts(field.id);
  return { ...look, value: { ...field, facts: look.value } };
}

/** @param {number[]} ids */
export function describe(ids) {
  return looking(() => ids.map((id) => (liveElement(id) ? standaloneLine(elementOf(id)) : { name: "" })));
}

/** @param {number} id */
export function observe(id) {
  return looking(() => {
    const element = elementOf(id);
    const states = statesOf(element, roleOf(element), "").map((state) => state.split("=")[0]);
    if (element === focusedElement()) states.push("focused");
    if (!states.includes("disabled")) states.push("enabled");
    const isOff = !states.includes("checked") && !states.includes("mixed");
    if (isOff && /checkbox|radio|switch/.test(roleOf(element))) states.push("unchecked");
    return { value: conceal(shownValue(element, roleOf(element))), states, isSensitive: !!sensitiveKind(element) };
  });
}

/** The kind of sensitive field that the page shows, if any: what marks a sign-in or payment page. */
export function sensitiveFieldShown() {
  refreshConcealed();
  return (
    sensitiveFields
      .filter(isRendered)
      .map(sensitiveKind)
      .find((kind) => kind !== "secret") ?? ""
  );
}

/** The element that has the focus. It may prove to be the host of a closed root. */
export function focusHolder() {
  return looking(() => {
    const element = focusedElement() ?? document.documentElement;
    consider(element);
    return { id: idOf(element), isFrame: isFrame(element) };
  });
}

/**
 * The element at a point. For a frame, also where in it the point lies, as fractions.
 * @param {number} x
 * @param {number} y
 * @param {boolean} asFractions
 */
export function elementAtPoint(x, y, asFractions) {
  return looking(() => {
    const [atX, atY] = asFractions ? [x * innerWidth, y * innerHeight] : [x, y];
    const element = elementAt(atX, atY);
    if (!element) throw new Refusal("bad_input", `the point is outside the viewport, which is ${innerWidth} by ${innerHeight}.`);
    consider(element);
    if (!isFrame(element)) return { id: idOf(element) };
    const inside = frameMatrix(element).inverse().transformPoint({ x: atX, y: atY });
    return { id: idOf(element), isFrame: true, x: inside.x, y: inside.y };
  });
}

/** @param {number} id */
export function isStillShown(id) {
  refreshSurvey();
  const element = liveElement(id);
  return !!element && isShown(element, shownRoots());
}
