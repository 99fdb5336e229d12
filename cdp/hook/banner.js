// The banner on a lent tab. It runs in a world of its own, and all that it can say is Stop.

// Without renewal it goes by itself, as tabwarden may have been killed.
const LIFE = 12_000;

// Important rules of a shadow tree beat all of the page's.
const STYLE = `
:host {
  all: initial !important; position: fixed !important; inset: 6px 0 auto !important; z-index: 2147483647 !important;
  display: flex !important; justify-content: center !important; pointer-events: none !important;
}
:host([data-moved]) { inset: auto 0 6px !important; }
:host([data-hidden]) { display: none !important; }
@media print { :host { display: none !important; } }
div {
  display: flex; align-items: center; gap: 10px; max-width: calc(100vw - 40px); padding: 4px 4px 4px 14px; border-radius: 18px;
  font: 13px/20px system-ui, sans-serif; color: #261a00; background: #fbbf24; box-shadow: 0 1px 6px #0006;
}
div.paused { color: #fff; background: #5b616b; }
span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
button {
  pointer-events: auto; cursor: pointer; padding: 2px 12px; border: 0; border-radius: 14px;
  font: inherit; font-weight: 600; color: #fff; background: #1c1917;
}`;

/**
 * @typedef {object} Shown
 * @property {HTMLElement} host
 * @property {HTMLElement} bar
 * @property {HTMLElement} words
 * @property {PromiseWithResolvers<boolean>} round
 * @property {boolean} [wasStopped]
 * @property {number} [expiry]
 */

const world = /** @type {Record<symbol, Shown | undefined>} */ (/** @type {unknown} */ (globalThis));
const SHOWN = Symbol.for("banner");

/** @returns {Shown} */
function makeBanner() {
  const make = (/** @type {string} */ tag) => document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  const [host, bar, words, stop] = ["tabwarden-banner", "div", "span", "button"].map(make);
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  host.popover = "manual";
  bar.role = "status";
  // The page's tab order stays as it is. The panel has a Stop for the keyboard.
  Object.assign(stop, { textContent: "Stop", tabIndex: -1 });
  bar.append(words, stop);
  root.append(bar);
  /** @type {Shown} */
  const shown = { host, bar, words, round: Promise.withResolvers() };
  stop.addEventListener("click", (event) => {
    if (!event.isTrusted) return;
    shown.wasStopped = true;
    shown.round.resolve(true);
  });
  // Back could otherwise bring it back after the lease is over.
  addEventListener("pagehide", () => host.remove());
  return shown;
}

/**
 * Puts the banner up or renews it, and resolves with true once Stop is pressed.
 * @param {{text: string, isPaused: boolean}} banner
 */
export function showBanner({ text, isPaused }) {
  if (!document.documentElement) return false;
  world[SHOWN] ??= makeBanner();
  const shown = world[SHOWN];
  if (shown.words.textContent !== text) shown.words.textContent = text;
  shown.bar.classList.toggle("paused", isPaused);
  if (!shown.host.isConnected) {
    document.documentElement.append(shown.host);
    shown.host.showPopover();
  }
  clearTimeout(shown.expiry);
  shown.expiry = setTimeout(removeBanner, LIFE);
  shown.round.resolve(false);
  shown.round = Promise.withResolvers();
  return shown.wasStopped || shown.round.promise;
}

export function removeBanner() {
  world[SHOWN]?.host.remove();
}
