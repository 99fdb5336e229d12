// Where the server is, from the file that it writes beside the manifest.

/** @typedef {{ address: string, serverKey?: string, secret?: string }} Target */

/**
 * The port and the secret change when the server restarts, so nothing is remembered. Only a missing file means the
 * default port: one that is half written throws, and is read again at the next attempt.
 * @returns {Promise<Target>}
 */
export async function readTarget() {
  const file = await fetch(chrome.runtime.getURL("connection.json"), { cache: "no-store" }).catch(() => undefined);
  const { host, port, serverKey, secret } = file?.ok ? await file.json() : { host: "127.0.0.1", port: 7878 };
  if (typeof host !== "string" || !port) throw new Error("connection.json names no host and port");
  const bareIPv6 = host.includes(":") && !host.startsWith("[");
  return { address: `${bareIPv6 ? `[${host}]` : host}:${port}`, serverKey, secret };
}
