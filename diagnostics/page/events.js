// Signals what a person or an agent does in the document, and what the browser reports about it.
import { conceal, refreshConcealed } from "../../cdp/page/conceal.js";
import { attr, is, shorten, squash, tagOf } from "../../cdp/page/dom.js";

/**
 * Names an element by its markup and, unless it is a field, a few of its words.
 * @param {Node | null | undefined} node
 */
export function brief(node) {
  const element = node instanceof Element ? node : node?.parentElement;
  if (!element) return "";
  const id = attr(element, "id");
  const name = attr(element, "name");
  const selector =
    tagOf(element) + (id ? `#${id}` : name ? `[name=${name}]` : element.classList[0] ? `.${element.classList[0]}` : "");
  const mayHoldTyping =
    is(element, "input, textarea, select, form, html, body") ||
    /** @type {HTMLElement} */ (element).isContentEditable ||
    element.querySelector("textarea, [contenteditable]");
  const file = element instanceof HTMLImageElement ? (URL.parse(element.currentSrc)?.pathname.split("/").at(-1) ?? "") : "";
  const words = attr(element, "aria-label") ?? (mayHoldTyping ? "" : file || (element.textContent ?? "").slice(0, 2000));
  if (words) refreshConcealed();
  const shown = shorten(conceal(squash(words)), 40);
  return shorten(selector, 60) + (shown && ` ${JSON.stringify(shown)}`);
}

/** Without the diagnostics capability the world has no way to signal, and nothing here listens. */
export const isObserved = typeof signal === "function";

/** @param {Event} event */
function signalEvent(event) {
  if (!event.isTrusted) return;
  const { key } = /** @type {KeyboardEvent} */ (event);
  if (event.type === "keydown" && key !== "Enter" && key !== "Escape") return;
  const target = /** @type {Node} */ (event.composedPath()[0]);
  signal(JSON.stringify({ kind: "event", text: `${event.type === "keydown" ? key : event.type} ${brief(target)}` }));
}

for (const type of ["click", "dblclick", "contextmenu", "input", "submit", "keydown", "drop"]) {
  if (isObserved) addEventListener(type, signalEvent, { capture: true, passive: true });
}

if (isObserved && window === top) {
  /** @type {any} */ (window).navigation?.addEventListener("currententrychange", (/** @type {any} */ { from }) => {
    if (from.url !== location.href) signal(JSON.stringify({ kind: "event", text: `navigation ${location.href}` }));
  });
}

const reportingObserver = new ReportingObserver(
  (reports) => {
    for (const { type, body } of /** @type {any[]} */ (reports)) {
      // A violation of the content security policy is in the console already.
      if (type === "csp-violation") continue;
      signal(
        JSON.stringify({
          kind: type,
          text: body.message ?? type,
          url: body.sourceFile,
          line: body.lineNumber,
          column: body.columnNumber,
        }),
      );
    }
  },
  { buffered: true },
);
if (isObserved) reportingObserver.observe();
