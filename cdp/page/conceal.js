// Keeps passwords, card numbers, one-time codes and named secrets out of everything that leaves the page.
// It runs before text is matched or shortened, so neither a search nor a cut-off gives a value away.
import { attr, squash } from "./dom.js";
import { elementOf, Refusal } from "./ids.js";
import { mutationListeners, refreshSurvey, tracking } from "./survey.js";

const CONCEALED = "[hidden]";
// Hiding a shorter value wherever it appears would let a caller find it by typing every guess.
const SHORTEST_CONCEALED = 6;

/** @type {[kind: string, autocomplete: RegExp, wording: RegExp][]} */
const SENSITIVE_KINDS = [
  ["password", /-password/, /pass(word|wd|phrase|code|wort)|\bpwd\b|\bpin\b(?! ?code)/],
  ["card", /cc-(number|csc|exp)/, /(card|\bcc) ?(number|num\b|no\b)|credit ?card\b(?! ?(name|holder))|\b(cvv2?|cvc2?|csc)\b/],
  ["one-time code", /one-time-code/, /\b(t?otp|2fa|mfa)\b|(one ?time|verification|security|authenticat\w+) ?code/],
];
const allFields = tracking("input, select[autocomplete]");
const TYPED_INTO = new Set(["text", "password", "tel", "number", "month"]);

/**
 * A field stays sensitive when the page reveals it by changing its type.
 * @type {WeakMap<Element, string>}
 */
const knownKinds = new WeakMap();
/** @type {WeakSet<Element>} The fields into which a named secret was typed. */
export const secretFields = new WeakSet();
/** @type {string[]} */
let namedSecrets = [];
/** @type {string[]} */
let concealedValues = [];
/** @type {string[]} What the sensitive fields hold. */
export let fieldValues = [];
/** @type {string[]} What the caller has typed into other fields. */
export const typedOpenly = [];
/** @type {HTMLInputElement[]} */
export let sensitiveFields = [];

mutationListeners.push((records) => {
  for (const { target, attributeName, oldValue } of records) {
    if (attributeName === "type" && oldValue === "password") knownKinds.set(/** @type {Element} */ (target), "password");
  }
});

/** @param {HTMLInputElement} field */
function kindByMarkup(field) {
  if (field.type === "password") return "password";
  const autocomplete = attr(field, "autocomplete")?.toLowerCase() ?? "";
  const declared = SENSITIVE_KINDS.find(([, pattern]) => pattern.test(autocomplete));
  if (declared) return declared[0];
  if (!TYPED_INTO.has(field.type)) return "";
  const labels = [...(field.labels ?? [])].map((label) => label.textContent);
  const wording = [field.name, field.id, field.placeholder, attr(field, "aria-label"), ...labels]
    .join(",")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .toLowerCase();
  const worded = SENSITIVE_KINDS.find(([, , pattern]) => pattern.test(wording));
  if (worded) return worded[0];
  return getComputedStyle(field)
    .getPropertyValue("-webkit-text-security")
    .match(/disc|circle|square/)
    ? "password"
    : "";
}

/**
 * @param {number} id
 * @param {number} length
 */
export function markSecretField(id, length) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  // A part of a secret is not recognised where the page shows it again.
  if (field.maxLength > 1 && field.maxLength < length) throw new Refusal("bad_input", "the field is too short for the secret.");
  secretFields.add(field);
  if (!sensitiveKind(field)) knownKinds.set(field, "secret");
}

/**
 * "password", "card", "one-time code", "secret" where a named secret was typed, or else "".
 * @param {Element} element
 */
export function sensitiveKind(element) {
  if (element instanceof HTMLSelectElement) return attr(element, "autocomplete")?.includes("cc-exp") ? "card" : "";
  if (!(element instanceof HTMLInputElement)) return "";
  const kind = knownKinds.get(element) ?? kindByMarkup(element);
  if (kind) knownKinds.set(element, kind);
  return kind;
}

/**
 * Sets the named secrets that this document's origin is entitled to, and so may show.
 * @param {string[]} values
 */
export function setSecrets(values) {
  namedSecrets = values;
}

/** Reads the values to conceal afresh. */
export function refreshConcealed() {
  refreshSurvey();
  sensitiveFields = /** @type {HTMLInputElement[]} */ (allFields()).filter(sensitiveKind);
  const values = sensitiveFields
    .filter((field) => !secretFields.has(field))
    .flatMap(({ value }) => [value, value.replace(/[ -]/g, "")]);
  // Were a guess hidden only when it is right, typing many into a plain field would show which one is.
  fieldValues = [...new Set(values)].filter((value) => value && !typedOpenly.some((text) => text.includes(value)));
  const all = [...namedSecrets, ...fieldValues.filter((value) => value.length >= SHORTEST_CONCEALED)];
  // Names and rendered text have been through text-transform and the folding of spaces.
  concealedValues = [...new Set(all.flatMap((value) => [value, value.toUpperCase(), squash(value)]))];
  concealedValues.sort((a, b) => b.length - a.length);
}

export const concealsAnything = () => concealedValues.length > 0;

/**
 * @param {string} text
 * @param {string[]} [values]
 */
export function conceal(text, values = concealedValues) {
  for (const value of values) if (value) text = text.replaceAll(value, CONCEALED);
  return text;
}
