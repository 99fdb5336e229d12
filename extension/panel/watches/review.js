// The review of a picked value: all that the watch will be permitted, and its terms.
import { api } from "../api.js";
import { button, field, h, idOf, show, showText } from "../dom.js";
import { guard } from "../guard.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { oneLine } from "../text.js";
import { shelf } from "./shelf.js";

/**
 * @typedef {{ number: string, spelling: string, inData: boolean }} Choice
 * @typedef {{ id: string, url: string, element: { selector: string, label?: string }, text: string, choices: Choice[] }} Draft
 */

const LONGEST_NAME = 80;
const INTERVALS = { 5: "5 minutes", 15: "15 minutes", 60: "hour", 360: "6 hours", 1440: "day", 10080: "week" };
const CONDITIONS = { changed: "changes", below: "goes below", above: "goes above", contains: "contains" };

/** @param {string[][]} options Each a value and its name. */
const selectOf = (options) => h("select", {}, ...options.map(([value, name]) => h("option", { value }, name)));

/**
 * With several ways to read the value, none is chosen for the person.
 * @param {Choice[]} choices
 */
function readingsOf(choices) {
  const numbers = choices.map(({ number, spelling }) => [
    number,
    number === spelling ? number : `${number}, written ${spelling}`,
  ]);
  return [...(choices.length > 1 ? [["", "Choose…"]] : []), ...numbers, ["text", "Text"]];
}

/**
 * @param {Draft} draft
 * @param {string} title Of the page.
 * @param {(id?: string) => void} onClosed With the watch's id, if one was made.
 */
export function reviewPart(draft, title, onClosed) {
  const result = outcome();
  const name = h("input", { type: "text", maxlength: `${LONGEST_NAME}`, value: [...title].slice(0, LONGEST_NAME).join("") });
  const readAs = selectOf(readingsOf(draft.choices));
  const condition = selectOf(Object.entries(CONDITIONS));
  const [limit, text] = [h("input", { type: "text", inputmode: "decimal" }), h("input", { type: "text" })];
  const every = selectOf(Object.entries(INTERVALS).filter(([minutes]) => Number(minutes) >= shelf.shortestMinutes));
  every.value = shelf.shortestMinutes > 60 ? every.options[0].value : "60";
  const [readAsField, limitField, textField] = [field("Read it as", readAs), field("Limit", limit), field("Text", text)];
  const doubt = h("p", { class: "warning" }, "This can be read as more than one number. Say which it is now.");
  const source = h("p", { class: "hint" });
  const permit = h(
    "p",
    { class: "hint" },
    "This lets tabwarden open that address in a background tab, signed in as you are, and read that one value. It won’t click, take pictures or keep anything else.",
  );

  async function grant() {
    const terms = {
      name: name.value,
      readAs: readAs.value,
      condition: condition.value,
      operand: (condition.value === "contains" ? text : limit).value,
      minutes: Number(every.value),
    };
    const reply = await result.run(() => api("POST", "watches", { body: { draft: draft.id, ...terms } }));
    if (reply?.result) onClosed(reply.result.id);
  }

  const start = button("Start watching", grant, "primary");
  start.setAttribute("aria-describedby", idOf(permit));
  const heading = h("h2", { tabindex: "-1" }, "Review this watch");
  const element = h(
    "div",
    { class: "stack", "data-watch-review": "" },
    heading,
    h("p", { class: "words watched-value" }, oneLine(draft.text)),
    h(
      "dl",
      { class: "watch-terms" },
      h("dt", {}, "Address"),
      h("dd", { class: "origin" }, oneLine(draft.url)),
      h("dt", {}, "Element"),
      h("dd", {}, h("code", {}, oneLine(draft.element.selector)), draft.element.label ? ", by the label beside it" : ""),
    ),
    doubt,
    readAsField,
    source,
    h("div", { class: "watch-pair" }, field("Alert when it", condition), limitField, textField),
    h("div", { class: "watch-pair" }, field("Check every", every), field("Name", name)),
    permit,
    result.element,
    h(
      "div",
      { class: "buttons even" },
      button("Cancel", () => onClosed()),
      start,
    ),
  );
  element.addEventListener("change", render);

  return {
    element,
    focus: () => heading.focus(),
    update() {
      const isText = readAs.value === "text";
      for (const option of condition.options) option.disabled = isText && ["above", "below"].includes(option.value);
      if (condition.selectedOptions[0].disabled) condition.value = "changed";
      const asksNumber = draft.choices.length && condition.value !== "contains";
      const inData = asksNumber && draft.choices.some(({ number, inData }) => inData && number === readAs.value);
      show(readAsField, asksNumber);
      show(doubt, asksNumber && !readAs.value);
      show(limitField, ["above", "below"].includes(condition.value));
      show(textField, condition.value === "contains");
      showText(
        source,
        inData ? "The page’s product data has the same price. Checks read that first, as it outlasts a redesign." : "",
      );
      start.disabled = Boolean(asksNumber) && !readAs.value;
      guard(start, draft.id);
      result.update(`${readAs.value} ${condition.value}`);
    },
  };
}
