// Makes what pages, agents and the server wrote safe to read: nothing in it can hide, or reorder what is around it.

/** Controls, bidi and other format characters, lone surrogates, and letters that draw nothing. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]/u;
/** Emoji, and the scripts that spell with joiners, need a few of those. */
const EMOJI_GLUE = /(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\p{Extended_Pictographic}\p{EMod}]\uFE0F?)\u200D(?=\p{ExtPict})/u;
const SPELLING_GLUE = /(?<=[\u0620-\u06D3\u0900-\u0DFF])(?:\u200C|\u200D)(?=[\u0620-\u06D3\u0900-\u0DFF])/u;
/** No script stacks more marks than this on a letter, and a taller pile would cover the line above. */
const PILED_MARK = /(?<=\p{M}{4})\p{M}/u;
const SUSPECT = new RegExp(`([\\n\\t]|${EMOJI_GLUE.source}|${SPELLING_GLUE.source})|${UNSEEN.source}|${PILED_MARK.source}`, "gu");

/**
 * Text that may have several lines, with each invisible character spelled out.
 * @param {string} [text]
 */
export function visible(text) {
  return (text ?? "").replace(SUSPECT, (character, harmless) => {
    return harmless ?? `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`;
  });
}

/** @param {string} [text] */
export function oneLine(text) {
  return visible(text).replaceAll("\n", " ↵ ");
}

/**
 * The parsed origin, whose host is in punycode, so that look-alike letters show. Empty unless it is a web address.
 * @param {string} [url]
 */
export function originOf(url) {
  const parsed = URL.parse(url ?? "");
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.origin : "";
}

/** @param {string} [origin] */
export function siteName(origin) {
  return originOf(origin) || oneLine(origin);
}

/**
 * A site where there is little room: its host, in punycode.
 * @param {string} [url]
 */
export function hostOf(url) {
  return originOf(url).replace(/^https?:\/\//, "");
}

/**
 * The time of day, with the date unless that is today's.
 * @param {number} time
 */
export function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

/** @param {string} [text] */
export function capitalized(text) {
  return oneLine(text).replace(/^[a-z]/, (letter) => letter.toUpperCase());
}

/**
 * The server's messages are lower-case clauses.
 * @param {string} [text]
 */
export function sentence(text) {
  const words = text?.startsWith("tabwarden") ? oneLine(text) : capitalized(text);
  return !words || /[.!?]$/.test(words) ? words : `${words}.`;
}

/** @param {number} ms */
export function countdown(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const two = (/** @type {number} */ count) => `${Math.floor(count)}`.padStart(2, "0");
  const minutes = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${two((seconds / 60) % 60)}`;
  return `${minutes}:${two(seconds % 60)}`;
}

/** @param {number} ms */
export function duration(ms) {
  const [count, unit] = ms < 60_000 ? [Math.round(ms / 1000), "second"] : [Math.round(ms / 60_000), "minute"];
  return counted(count, unit);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
