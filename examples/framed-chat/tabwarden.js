// A framed page's side of the handshake in docs/framing.md.

const PANEL = "chrome-extension://ejhlenopfcdaaademhkikmfdibbnhbdl";

/**
 * @typedef {{ name: string, description: string, inputSchema: object }} Tool
 * @typedef {{ text: string, code: string, images: string[] }} Result
 */

/**
 * @param {(tools: Tool[]) => void} onReady Told when calls can be made, and again when the tools change.
 * @param {(reason: string) => void} onReset Told when the lease, the cards and the calls under way have ended.
 * @returns {(tool: string, given: object) => Promise<Result>}
 */
export function connect(onReady, onReset) {
  /** @type {MessagePort | undefined} */
  let port;
  /** @type {Map<number, (result: Result) => void>} */
  const waiting = new Map();
  let lastId = 0;
  const ended = { code: "reset", text: "reset: there is no connection to the panel.", images: [] };

  function abandonCalls() {
    for (const settle of waiting.values()) settle(ended);
    waiting.clear();
  }

  /** @param {MessageEvent} event */
  function receive({ data }) {
    if (data.type === "ready") {
      onReady(data.tools);
    } else if (data.type === "reset") {
      abandonCalls();
      onReset(data.reason);
    } else if (data.type === "result") {
      waiting.get(data.id)?.(data);
      waiting.delete(data.id);
    }
  }

  const hello = () => parent.postMessage({ type: "tabwarden:hello", version: 1 }, PANEL);
  addEventListener("message", ({ source, origin, data, ports }) => {
    if (source !== parent || origin !== PANEL) return;
    if (data.type === "tabwarden:offer") hello();
    if (data.type !== "tabwarden:welcome") return;
    abandonCalls();
    port?.close();
    port = ports[0];
    port.onmessage = receive;
  });
  // The panel makes its offer when the page has loaded, so a script that starts later speaks first.
  if (document.readyState === "complete") hello();

  return (tool, given) =>
    new Promise((resolve) => {
      if (!port) return resolve(ended);
      waiting.set(++lastId, resolve);
      port.postMessage({ type: "call", id: lastId, tool, arguments: given });
    });
}
