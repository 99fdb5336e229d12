// Teach mode: signals what the person does in the document, with each target worded before the page has reacted.
import { CONTROLS } from "../../cdp/page/aim.js";
import { sensitiveKind } from "../../cdp/page/conceal.js";
import { attr, BANNER, is, isRendered, lineage } from "../../cdp/page/dom.js";
import { fieldValue, isEditable } from "../../cdp/page/fields.js";
import { mutationListeners, queryAll } from "../../cdp/page/survey.js";
import { controlAround } from "./facts.js";
import { affordanceOf } from "./line.js";
import { alikeCounts, learnRoleTags, targetOf } from "./naming.js";
import { nameOf, OPERABLE_ROLES, roleOf } from "./roles.js";

/** How long the page gets to react to a deed. */
const REACTION_MS = 300;
const DRAG_PIXELS = 8;
const LIST_KEYS = /^(Arrow(Up|Down)|Escape|Enter)$/;

/** @type {AbortController | undefined} */
let lesson;
/** @type {{ element: Element, target: string, hover: string, sets?: boolean, x: number, y: number } | undefined} */
let pressedOn;
/** @type {{ element: Element, target: string } | undefined} The field or control that keys last went to. */
let keyedInto;
/** @type {WeakMap<Element, Element>} Each control that was hidden after the last deed, and what showed around it. */
let shownAround = new WeakMap();
/** @type {(() => void) | undefined} */
let onReaction;
let reactionTimer = 0;
/** @type {{ element: Element, before: string, isNew: boolean } | undefined} The stretch of typing under way. */
let typingRun;

mutationListeners.push(() => onReaction?.());

function noteHiddenControls() {
  onReaction = undefined;
  shownAround = new WeakMap();
  for (const control of queryAll(CONTROLS).filter((each) => !isRendered(each))) {
    shownAround.set(control, lineage(control).find(isRendered) ?? control);
  }
}

/** @param {{ do?: string, target?: string, [more: string]: unknown }} deed */
function reportDeed(deed) {
  onReaction = undefined;
  if (deed.do !== "type") typingRun = undefined;
  deed.among = alikeCounts.get(deed.target ?? "");
  const unnamed = { warning: "A step on something that has neither a role nor a name wasn't recorded." };
  signal(`deed ${JSON.stringify(deed.target === "" ? unnamed : deed)}`);
  clearTimeout(reactionTimer);
  reactionTimer = setTimeout(noteHiddenControls, REACTION_MS);
}

/**
 * What to hover over first, if only the pointer's coming has shown an element.
 * @param {Element} element
 */
function hoverBefore(element) {
  const around = shownAround.get(controlAround(element));
  return around && !is(around, "html, body") && around.matches(":hover") ? targetOf(around) : "";
}

/**
 * A field's name may change as it is filled, so it keeps the target that it had at first.
 * @param {Element} element
 */
function keyTarget(element) {
  if (keyedInto?.element !== element) keyedInto = { element, target: targetOf(element) };
  return keyedInto.target;
}

/**
 * The state that operating a checkbox or a switch is about to give it, which holds however a replay finds it.
 * @param {Element} control
 */
function stateToCome(control) {
  return /checkbox|switch/.test(roleOf(control)) || is(control, "[type=checkbox]")
    ? !is(control, ":checked, [aria-checked=true]")
    : undefined;
}

/** @param {Element} field */
function reportTyping(field) {
  const { before = "", isNew = true } = typingRun ?? {};
  const whole = fieldValue(field);
  const appends = before !== "" && whole.startsWith(before) && whole !== before;
  if (typingRun) typingRun.isNew = false;
  const name = nameOf(field) || attr(field, "data-placeholder") || "";
  reportDeed({
    do: "type",
    target: keyTarget(field),
    text: appends ? whole.slice(before.length) : whole,
    appends,
    isNew,
    field: name,
  });
}

function reportReturn() {
  reportDeed({ do: "navigate", url: location.href, isSure: true });
}

/** @type {Record<string, (element: Element, event: any) => void>} */
const DEEDS = {
  pointerdown(element, { button, clientX: x, clientY: y, detail }) {
    pressedOn =
      button || detail > 2
        ? undefined
        : { element, target: targetOf(element), hover: hoverBefore(element), sets: stateToCome(controlAround(element)), x, y };
    keyedInto = pressedOn && { element: controlAround(element), target: pressedOn.target };
  },
  pointerup(released, { clientX, clientY }) {
    if (!pressedOn) return;
    const { element, target, hover, sets, x, y } = pressedOn;
    const control = controlAround(element);
    if (is(control, "select, option, input[type=range]")) return;
    // To let go somewhere else is also how people take a click back.
    if (Math.hypot(clientX - x, clientY - y) > DRAG_PIXELS && !(is(control, CONTROLS) && controlAround(released) === control)) {
      if (!String(getSelection()) && !is(control, CONTROLS)) reportDeed({ warning: "A drag with the pointer wasn't recorded." });
      return;
    }
    const click = () => {
      if (hover) reportDeed({ do: "hover", target: hover });
      reportDeed(sets === undefined ? { do: "click", target } : { do: "set", target, value: `${sets}` });
      if (is(control, "a[target=_blank]")) reportDeed({ warning: "A link opened another tab, in which nothing is recorded." });
    };
    if (is(control, CONTROLS) || OPERABLE_ROLES.has(roleOf(control)) || affordanceOf(element, getComputedStyle(element).cursor))
      click();
    // People also click on nothing, which counts only if the page reacts.
    else if (target.includes('"')) {
      onReaction = click;
      clearTimeout(reactionTimer);
      reactionTimer = setTimeout(noteHiddenControls, REACTION_MS);
    }
  },
  dblclick(element) {
    if (pressedOn && !isEditable(controlAround(element))) reportDeed({ do: "click", target: pressedOn.target, count: 2 });
  },
  drop(element) {
    const to = targetOf(element);
    if (pressedOn) reportDeed({ do: "drag", target: to && pressedOn.target, to });
  },
  keydown(element, { key, isComposing, ctrlKey, metaKey, shiftKey }) {
    const role = roleOf(element);
    const isLine = is(element, "input") && isEditable(element);
    if (isComposing || is(element, "select")) return;
    if (key === "Escape") reportDeed({ do: "press", keys: key });
    else if (isEditable(element) && !isLine && key === "Enter" && (ctrlKey || metaKey)) {
      reportDeed({ do: "press", target: keyTarget(element), keys: `${ctrlKey ? "Control" : "Meta"}+Enter` });
    } else if ((isLine && key === "Enter") || (/^(combobox|listbox|searchbox)$/.test(role) && LIST_KEYS.test(key) && !shiftKey)) {
      reportDeed({ do: "press", target: keyTarget(element), keys: key });
    } else if (key === " " && stateToCome(element) !== undefined) {
      reportDeed({ do: "set", target: targetOf(element), value: `${stateToCome(element)}` });
    } else if (!isEditable(element) && OPERABLE_ROLES.has(role) && (key === "Enter" || (key === " " && role !== "link"))) {
      reportDeed({ do: "press", target: targetOf(element), keys: key === " " ? "Space" : key });
    } else if (isEditable(element)) keyTarget(element);
  },
  beforeinput(element) {
    if (typingRun?.element !== element && isEditable(element) && !sensitiveKind(element)) {
      typingRun = { element, before: fieldValue(element).replace(/\n+$/, ""), isNew: true };
    }
  },
  input(element) {
    if (element instanceof HTMLSelectElement && !sensitiveKind(element)) {
      reportDeed({ do: "select", target: keyTarget(element), values: [...element.selectedOptions].map(({ label }) => label) });
    } else if (is(element, "input[type=file]")) reportDeed({ do: "upload", target: pressedOn?.target ?? targetOf(element) });
    else if (is(element, "input[type=radio]") && pressedOn?.target !== targetOf(element))
      reportDeed({ do: "click", target: targetOf(element) });
    else if (sensitiveKind(element)) reportDeed({ do: "type", target: keyTarget(element), sensitive: sensitiveKind(element) });
    else if (isEditable(element)) reportTyping(element);
  },
};

/**
 * @param {Record<string, string>} roleTags
 * @param {boolean} isNew The document has loaded during the lesson.
 */
export function startTeaching(roleTags, isNew) {
  if (lesson) return;
  lesson = new AbortController();
  learnRoleTags(roleTags);
  const options = { capture: true, passive: true, signal: lesson.signal };
  for (const [type, report] of Object.entries(DEEDS)) {
    const hear = (/** @type {Event} */ event) => {
      const [element] = event.composedPath();
      if (event.isTrusted && element instanceof Element && !lineage(element).some((at) => is(at, BANNER))) report(element, event);
    };
    addEventListener(type, hear, options);
  }
  const { navigation } = /** @type {any} */ (window);
  if (window === top) {
    addEventListener("pageshow", ({ persisted }) => persisted && reportReturn(), options);
    const hearMove = (/** @type {any} */ { navigationType }) => navigationType === "traverse" && reportReturn();
    navigation?.addEventListener("currententrychange", hearMove, options);
  }
  if (!isNew) return noteHiddenControls();
  addEventListener("load", noteHiddenControls, options);
  // A page that no link or form led to was asked for in the browser's own controls.
  const how = navigation?.activation?.navigationType;
  if (window !== top) return;
  if (how === "reload") reportDeed({ do: "navigate", action: "reload" });
  else if (how === "traverse") reportReturn();
  else if (!document.referrer) reportDeed({ do: "navigate", url: location.href });
}

export function stopTeaching() {
  lesson?.abort();
  lesson = onReaction = undefined;
}
