// The shapes that docs/chat-api.md defines.

/**
 * @typedef {string | { tag: string, children?: Block[], href?: string, start?: number, align?: string }} Block
 * @typedef {{ kind: string, title?: string, url?: string, text?: string, images?: string[], more?: boolean }} Attachment
 * @typedef {{ id: string, name: string, arguments?: string }} Call
 * @typedef {{ id: string, title?: string, site?: string, updated: number, running?: boolean }} Listing
 *
 * @typedef {object} Entry
 * @property {number} n
 * @property {"user" | "assistant" | "tool" | "notice" | "error"} kind
 * @property {string} [text]
 * @property {Attachment[]} [attachments]
 * @property {Block[]} [blocks]
 * @property {string} [model]
 * @property {Call[]} [calls]
 * @property {string} [call]
 * @property {string} [code]
 * @property {string[]} [images]
 *
 * @typedef {{ type: "entry", entry: Entry }
 *   | { type: "draft", from?: number, blocks?: Block[] }
 *   | { type: "waiting", text: string }
 *   | { type: "done" }} TurnEvent
 */

export {};
