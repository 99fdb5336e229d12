// What this browser keeps for good. It is in IndexedDB, the only store that takes a non-extractable key.
import { digest, randomText } from "./crypto.js";

const REMEMBERED_SECRETS = 32;

/**
 * @typedef {object} Identity
 * @property {string} id
 * @property {{ keys: import("./crypto.js").Keys, serverKey: string }} [pairing]
 * @property {boolean} revoked
 * @property {string[]} spent Digests of the secrets that may not be tried again.
 */

/** @type {Identity | undefined} */
let identity;

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} use
 * @returns {Promise<any>}
 */
function transact(mode, use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("tabwarden", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("identity");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("identity", mode);
      const request = use(transaction.objectStore("identity"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** @param {Identity} next */
async function save(next) {
  await transact("readwrite", (store) => store.put(next, "self"));
  identity = next;
  return next;
}

/** @returns {Promise<Identity>} */
export async function loadIdentity() {
  identity ??= await transact("readonly", (store) => store.get("self"));
  return identity ?? save({ id: randomText(), revoked: false, spent: [] });
}

/** @param {Partial<Identity>} change */
export async function updateIdentity(change) {
  await save({ ...(await loadIdentity()), ...change });
}

/** @param {string} secret */
export async function isSpent(secret) {
  return (await loadIdentity()).spent.includes(await digest(secret));
}

/** @param {string} secret */
export async function spend(secret) {
  const { spent } = await loadIdentity();
  await updateIdentity({ spent: [...spent, await digest(secret)].slice(-REMEMBERED_SECRETS) });
}
