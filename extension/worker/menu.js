// The context menu. A choice opens the panel and hands it something to attach or clip; nothing is read or sent from here.

/** @import { Ask } from "../protocol.js" */

/** A panel that takes longer than this to open wasn't opened by the click. */
const ASK_MS = 10_000;
const WEB = ["http://*/*", "https://*/*"];
const PDF_LINKS = ["pdf", "PDF"].flatMap((name) => [`*://*/*.${name}`, `*://*/*.${name}?*`, `*://*/${name}/*`]);

/** @type {(chrome.contextMenus.CreateProperties & { id: Ask["kind"] })[]} */
const ITEMS = [
  { id: "page", title: "Ask about this page", contexts: ["page"] },
  { id: "screenshot", title: "Ask about a screenshot", contexts: ["page"] },
  { id: "selection", title: "Ask about the selection", contexts: ["selection"] },
  { id: "image", title: "Ask about this image", contexts: ["image"] },
  { id: "pdf", title: "Ask about the linked PDF", contexts: ["link"], targetUrlPatterns: PDF_LINKS },
];

/** @type {(chrome.contextMenus.CreateProperties & { contexts: ["page" | "selection"] })[]} */
const CLIP_ITEMS = [
  { id: "clip-page", title: "Clip this page…", contexts: ["page"] },
  { id: "clip-selection", title: "Clip the selection…", contexts: ["selection"] },
];

/** @type {Map<number | undefined, { ask: Ask & { isForClip?: true }, at: number }>} By window, until its panel takes it. */
const asks = new Map();
/** @type {boolean | undefined} */
let offered;
let building = Promise.resolve();

/** @param {boolean} wanted Whether the items that ask the chat are offered too. */
export function offerMenu(wanted) {
  if (wanted === offered) return;
  offered = wanted;
  building = building.then(async () => {
    await chrome.contextMenus.removeAll();
    for (const item of [...(wanted ? ITEMS : []), ...CLIP_ITEMS])
      chrome.contextMenus.create({ ...item, documentUrlPatterns: WEB });
  });
}

/**
 * @param {chrome.contextMenus.OnClickData} click
 * @param {chrome.tabs.Tab} [tab]
 */
export function askFrom({ menuItemId, srcUrl, linkUrl }, tab) {
  const clipKind = CLIP_ITEMS.find(({ id }) => id === menuItemId)?.contexts[0];
  const kind = clipKind ?? ITEMS.find(({ id }) => id === menuItemId)?.id;
  if (!kind || !tab?.id || tab.id < 0) return;
  const { id, windowId, url = "", title = "" } = tab;
  chrome.sidePanel.open({ windowId }).catch(console.warn);
  const source = kind === "image" ? srcUrl : kind === "pdf" ? linkUrl : undefined;
  asks.set(windowId, {
    ask: { kind, tab: { id, url, title }, url: source, ...(clipKind && { isForClip: true }) },
    at: Date.now(),
  });
}

/** @param {number | undefined} windowId */
export function takeAsk(windowId) {
  const waiting = asks.get(windowId);
  asks.delete(windowId);
  return waiting && Date.now() - waiting.at < ASK_MS ? waiting.ask : undefined;
}
