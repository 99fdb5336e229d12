// A WebSocket that is read one message at a time, so that waiting for cryptography can't reorder messages.

/** @typedef {ReturnType<typeof dial>} Socket */

/** @param {string} address */
export function dial(address) {
  const socket = new WebSocket(`ws://${address}/bus`);
  /** @type {any[]} */
  const inbox = [];
  let closed = false;
  let wake = () => {};
  const opened = /** @type {PromiseWithResolvers<boolean>} */ (Promise.withResolvers());

  function end() {
    closed = true;
    opened.resolve(false);
    socket.close();
    wake();
  }

  socket.onopen = () => opened.resolve(true);
  socket.onclose = end;
  socket.onmessage = ({ data }) => {
    try {
      inbox.push(JSON.parse(data) ?? {});
    } catch {
      inbox.push({});
    }
    wake();
  };

  return {
    opened: opened.promise,
    /** @param {object} message */
    send(message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    /** The next message, or undefined once the socket has closed and all are read. */
    async next() {
      while (!inbox.length && !closed) {
        await new Promise((resolve) => {
          wake = () => resolve(undefined);
        });
      }
      return inbox.shift();
    },
    close: end,
  };
}

/**
 * Chrome delays WebSockets by seconds after a run of failed ones, so a server that was away is looked for this way first.
 * @param {string} address
 */
export async function isListening(address) {
  try {
    const signal = AbortSignal.timeout(3000);
    await fetch(`http://${address}/health`, { mode: "no-cors", cache: "no-store", credentials: "omit", signal });
    return true;
  } catch {
    return false;
  }
}
