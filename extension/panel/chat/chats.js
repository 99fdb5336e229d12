// Which chat each tab has. This lasts only while the panel is open, so opening it starts afresh.
import { api } from "../api.js";
import { leaseOf, model, render, tabAt } from "../model.js";
import { Chat } from "./chat.js";

/** @type {Map<number, Chat>} */
const byTab = new Map();
/** @type {WeakSet<Chat>} Those that a tab was given without the person asking. */
const unasked = new WeakSet();

/** @param {Chat} chat */
const isUntouched = (chat) => unasked.has(chat) && !chat.id && !chat.text && !chat.sending && chat.tray.isEmpty;

/**
 * A tab that a chat opened or was lent shows that chat, unless the person has begun another there.
 * @param {number} [tabId]
 */
export function chatOf(tabId = model.front?.id ?? 0) {
  let chat = byTab.get(tabId);
  if (!chat || isUntouched(chat)) {
    chat = [...byTab.values()].find(({ caller }) => caller && tabAt(leaseOf(caller)?.tab)?.id === tabId) ?? chat;
  }
  if (!chat) {
    chat = new Chat();
    unasked.add(chat);
  }
  byTab.set(tabId, chat);
  return chat;
}

/** @param {string} [id] Of a stored session. Without one, the front tab gets a new chat. */
export function openChat(id) {
  const known = id && [...byTab.values()].find((chat) => chat.id === id);
  byTab.set(model.front?.id ?? 0, known || new Chat(id));
  render();
}

/** @param {(chat: Chat) => boolean} isGone */
function drop(isGone) {
  for (const [tabId, chat] of byTab) {
    if (!isGone(chat)) continue;
    chat.discard();
    byTab.delete(tabId);
  }
  render();
}

/** @param {string} id */
export async function deleteSession(id) {
  const reply = await api("DELETE", `sessions/${encodeURIComponent(id)}`);
  if (reply.error && reply.error.code !== "404") return reply;
  drop((chat) => chat.id === id);
  return {};
}

export async function clearFrontChat() {
  const front = chatOf();
  if (front.id) return deleteSession(front.id);
  drop((chat) => chat === front);
  return {};
}

export async function deleteAllSessions() {
  const reply = await api("DELETE", "sessions");
  if (!reply.error) drop(() => true);
  return reply;
}

chrome.tabs.onRemoved.addListener((tabId) => byTab.delete(tabId));
chrome.tabs.onReplaced.addListener((newId, oldId) => {
  const chat = byTab.get(oldId);
  if (chat) byTab.set(newId, chat);
  byTab.delete(oldId);
});
