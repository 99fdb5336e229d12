// Has the server prove itself, and only then proves this browser.
import { digest, hmac, randomText, sign, verify } from "./crypto.js";
import { loadIdentity, spend } from "./identity.js";

/**
 * @typedef {object} Plan
 * @property {import("./crypto.js").Keys} keys
 * @property {string} [serverKey] The key that the server must hold. Only pairing by code may go without.
 * @property {boolean} pair
 * @property {string} [secret]
 */

function browserName() {
  const { brands = [], platform } = /** @type {any} */ (navigator).userAgentData ?? {};
  const names = brands.map((/** @type {{ brand: string }} */ { brand }) => brand).join();
  const browser = ["Edge", "Brave", "Opera", "Vivaldi"].find((name) => names.includes(name)) ?? "Chrome";
  return platform ? `${browser} on ${platform}` : browser;
}

/**
 * @param {import("./socket.js").Socket} socket
 * @param {string} address
 * @param {Plan} plan
 * @returns {Promise<"offline" | "impostor" | { serverKey: string, code: string }>}
 */
export async function prove(socket, address, { keys, serverKey, pair, secret }) {
  const nonce = randomText();
  socket.send({ type: "hello", id: (await loadIdentity()).id, name: browserName(), key: keys.publicKey, nonce });

  const challenge = await socket.next();
  if (!challenge) return "offline";
  if (challenge.type !== "challenge" || typeof challenge.key !== "string" || !/^.{16,64}$/.test(challenge.nonce ?? "")) {
    return "impostor";
  }
  if (serverKey && challenge.key !== serverKey) return "impostor";
  const transcript = ["tabwarden bus 1", address, keys.publicKey, challenge.key, nonce, challenge.nonce].join("\n");
  if (!(await verify(challenge.key, challenge.signature, `server\n${transcript}`))) return "impostor";

  if (secret) await spend(secret);
  const handover = secret ? await hmac(secret, transcript) : "";
  socket.send({ type: "proof", signature: await sign(keys, `panel\n${transcript}`), pair, handover });

  const digits = (await digest(transcript)).toUpperCase();
  return { serverKey: challenge.key, code: `${digits.slice(0, 4)}-${digits.slice(4, 8)}` };
}
