// The bus's keys, signatures and codes, in the encodings of docs/api.md.

const CURVE = { name: "ECDSA", namedCurve: "P-256" };
const SIGNING = { name: "ECDSA", hash: "SHA-256" };

/** @typedef {{ privateKey: CryptoKey, publicKey: string }} Keys */

const utf8 = (/** @type {string} */ text) => new TextEncoder().encode(text);
const toBase64 = (/** @type {ArrayBuffer} */ bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes)));
const fromBase64 = (/** @type {string} */ text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
const toHex = (/** @type {Uint8Array} */ bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export function randomText() {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}

/** @returns {Promise<Keys>} */
export async function newKeys() {
  const { privateKey, publicKey } = await crypto.subtle.generateKey(CURVE, false, ["sign"]);
  return { privateKey, publicKey: toBase64(await crypto.subtle.exportKey("spki", publicKey)) };
}

/**
 * @param {Keys} keys
 * @param {string} text
 */
export async function sign(keys, text) {
  return toBase64(await crypto.subtle.sign(SIGNING, keys.privateKey, utf8(text)));
}

/**
 * @param {string} publicKey
 * @param {string} signature
 * @param {string} text
 */
export async function verify(publicKey, signature, text) {
  try {
    const key = await crypto.subtle.importKey("spki", fromBase64(publicKey), CURVE, false, ["verify"]);
    return await crypto.subtle.verify(SIGNING, key, fromBase64(signature), utf8(text));
  } catch {
    return false;
  }
}

/**
 * @param {string} secret
 * @param {string} text
 */
export async function hmac(secret, text) {
  const key = await crypto.subtle.importKey("raw", utf8(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return toBase64(await crypto.subtle.sign("HMAC", key, utf8(text)));
}

/** @param {string} text */
export async function digest(text) {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(text))));
}
