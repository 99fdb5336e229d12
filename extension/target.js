// Where the server is, from the file that it writes beside the manifest, unless the person has typed an address.

/** @typedef {{ address: string, serverKey?: string, secret?: string }} Target */

/**
 * The port and the secret change when the server restarts, so nothing is remembered. Only a missing file means the
 * default port: one that is half written throws, and is read again at the next attempt.
 * @returns {Promise<Target>}
 */
export async function readWrittenTarget() {
  const file = await fetch(chrome.runtime.getURL("connection.json"), { cache: "no-store" }).catch(() => undefined);
  const { host, port, serverKey, secret } = file?.ok ? await file.json() : { host: "127.0.0.1", port: 7878 };
  if (typeof host !== "string" || !port) throw new Error("connection.json names no host and port");
  const bareIPv6 = host.includes(":") && !host.startsWith("[");
  return { address: `${bareIPv6 ? `[${host}]` : host}:${port}`, serverKey, secret };
}

/** The address that the person typed, if any. */
export async function chosenAddress() {
  const { address } = await chrome.storage.local.get("address");
  return parseAddress(typeof address === "string" ? address : "");
}

/** @param {string} address Nothing goes back to the file's. */
export function chooseAddress(address) {
  return address ? chrome.storage.local.set({ address }) : chrome.storage.local.remove("address");
}

/** @param {() => void} listener */
export function onAddressChosen(listener) {
  chrome.storage.local.onChanged.addListener((changes) => "address" in changes && listener());
}

/**
 * A `host:port` as the browser would dial it, or nothing if the text is anything else.
 * @param {string} text
 */
export function parseAddress(text) {
  const [, host, port] = /^(\[[\da-f:.]+\]|[\w.-]+):(\d{1,5})$/i.exec(text.trim()) ?? [];
  const url = Number(port) > 0 && URL.parse(`http://${host}:${port}`);
  return url ? `${url.hostname}:${Number(port)}` : "";
}

/**
 * The file's key and secret are for the file's address. At any other, the key that the pairing pinned is checked.
 * @returns {Promise<Target>}
 */
export async function readTarget() {
  const [written, address] = await Promise.all([readWrittenTarget(), chosenAddress()]);
  return address && address !== written.address ? { address } : written;
}
