// The one connection to the server: how to prove or pair at each attempt, when to try again, and requests.
import { failure } from "../protocol.js";
import { readTarget, readWrittenTarget } from "../target.js";
import { newKeys } from "./crypto.js";
import { prove } from "./handshake.js";
import { isSpent, loadIdentity, spend, updateIdentity } from "./identity.js";
import { dial, isListening } from "./socket.js";

/** @import { Connection, Reply, Request, State } from "../protocol.js" */
/** @import { Plan } from "./handshake.js" */
/** @import { Socket } from "./socket.js" */
/** @import { Target } from "../target.js" */
/** @typedef {Connection["status"]} Status */

const BACKOFF_MS = [50, 150, 250, 500, 1000, 1000, 2000, 2000, 3000];
const REFUSED_RETRY_MS = 5000;
const HANDSHAKE_MS = 10_000;
const REPLY_MS = 30_000;
const PING_MS = 20_000;

/** @type {Connection} */
let connection = { status: "connecting" };
/** @type {(connection: Connection, state: State | null, token?: string) => void} */
let listener = () => {};
/** @type {Socket | undefined} */
let socket;
/** @type {Map<number, (reply: Reply) => void>} */
const waiting = new Map();
let lastId = 0;
let address = "";
let problem = "";
let failures = 0;
let codeWanted = false;
/** Whether the server has said that it doesn't know the stored key. */
let forgotten = false;
/** Whether the address has changed since this attempt read it. */
let moved = false;
/** Set when the next attempt should not wait. */
let hurried = false;
let wake = () => {};

/**
 * @param {Status} status
 * @param {{ code?: string, state?: State, token?: string }} [more]
 */
function report(status, { code, state, token } = {}) {
  connection = { status, address, code, problem };
  listener(connection, state ?? null, token);
}

/**
 * Pairing always offers a new key, which is stored only at `ready`, so that a failure leaves the old one working.
 * @param {Target} target
 * @param {boolean} byCode
 * @returns {Promise<Plan | undefined>}
 */
async function choosePlan({ serverKey, secret }, byCode) {
  if (byCode) return { keys: await newKeys(), serverKey, pair: true };
  const { pairing } = await loadIdentity();
  if (secret && serverKey && (forgotten || pairing?.serverKey !== serverKey) && !(await isSpent(secret))) {
    return { keys: await newKeys(), serverKey, pair: true, secret };
  }
  return pairing && { ...pairing, pair: false };
}

/** @param {Target} target */
async function forgetPairing(target) {
  // The file may be newer than this connection, and no secret that is there now may undo the revocation.
  const { secret } = await readWrittenTarget().catch(() => target);
  if (secret) await spend(secret);
  await updateIdentity({ pairing: undefined, revoked: true });
}

/**
 * Relays a proved connection until it ends.
 * @param {Socket} link
 * @param {Target} target
 * @param {string} token
 * @returns {Promise<Status>}
 */
async function relay(link, target, token) {
  for (let message = await link.next(); message; message = await link.next()) {
    if (message.type === "state") {
      failures = 0;
      // Go writes an empty list as null.
      for (const list of ["callers", "leases", "cards", "capabilities", "activity"]) message[list] ??= [];
      report("ready", { state: message, token });
    } else if (message.type === "reply") {
      waiting.get(message.id)?.({ result: message.result, error: message.error });
    } else if (message.type === "refused" && message.code === "revoked") {
      report("connecting");
      await forgetPairing(target);
      return "revoked";
    }
  }
  return "connecting";
}

/**
 * @param {Socket} link
 * @param {Target} target
 * @param {Plan} plan
 * @returns {Promise<Status>}
 */
async function converse(link, target, plan) {
  const patience = setTimeout(link.close, HANDSHAKE_MS);
  const server = (await link.opened) ? await prove(link, target.address, plan) : "offline";
  let answer = typeof server === "string" ? undefined : await link.next();
  clearTimeout(patience);

  const byCode = plan.pair && !plan.secret;
  if (byCode && server === "impostor") problem = "Pairing stopped: this isn’t the server that the extension was set up for.";
  if (typeof server === "string") return server;
  if (byCode && answer?.type === "confirm") {
    report("confirm", { code: server.code });
    answer = await link.next();
  } else if (byCode && answer?.type === "ready") {
    // Nobody but the person can vouch for a server that is met this way.
    answer = { type: "refused", message: "Pairing stopped: the server tried to skip the code." };
  }
  if (answer?.type === "ready") {
    if (plan.pair) await updateIdentity({ pairing: { keys: plan.keys, serverKey: server.serverKey }, revoked: false });
    forgotten = false;
    const status = await relay(link, target, answer.token);
    problem = "";
    return status;
  }
  if (plan.pair) {
    if (byCode && answer) problem = answer.code === "expired" ? "The code expired before it was confirmed." : answer.message;
    hurried = true;
    return "connecting";
  }
  if (answer?.type !== "refused") return "offline";
  if (answer.code === "revoked") {
    await forgetPairing(target);
    return "revoked";
  }
  if (answer.code !== "unpaired") problem = answer.message;
  else if (!forgotten) forgotten = hurried = true;
  return hurried ? "connecting" : "unpaired";
}

/** @returns {Promise<Status>} */
async function attempt() {
  const byCode = codeWanted;
  codeWanted = moved = false;
  const target = await readTarget();
  address = target.address;
  const plan = await choosePlan(target, byCode);
  if ((!plan || failures) && !(await isListening(address))) return "offline";
  if (!plan) return (await loadIdentity()).revoked ? "revoked" : "unpaired";
  if (codeWanted || moved) return "connecting";

  socket = dial(address);
  try {
    return await converse(socket, target, plan);
  } finally {
    socket.close();
    socket = undefined;
    for (const settle of waiting.values()) settle(failure("The connection to tabwarden ended before it answered."));
  }
}

/** @param {typeof listener} onChange */
export async function run(onChange) {
  listener = onChange;
  // Either keeps the worker alive, which it must also be while the person types the code.
  setInterval(() => {
    if (connection.status === "ready") request({ type: "ping" });
    else if (connection.status === "confirm") chrome.runtime.getPlatformInfo();
  }, PING_MS);

  for (;;) {
    hurried = false;
    const status = await attempt().catch((error) => {
      console.warn(error);
      return /** @type {Status} */ ("offline");
    });
    report(codeWanted ? "connecting" : status);
    if (hurried) continue;
    const away = status === "offline" || status === "connecting";
    const delay = away ? BACKOFF_MS[Math.min(failures++, BACKOFF_MS.length - 1)] : REFUSED_RETRY_MS;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(resolve, delay);
    });
  }
}

/** Tries at once, unless there is a connection. */
export function hurry() {
  if (socket) return;
  hurried = true;
  wake();
}

/** @param {boolean} wanted Whether to start pairing by code, or to cancel it. */
export function pairByCode(wanted) {
  if (!wanted && connection.status !== "confirm") return;
  codeWanted = wanted;
  startOver();
}

/** Leaves the present server for the one at the new address. */
export function move() {
  moved = true;
  startOver();
}

function startOver() {
  problem = "";
  hurried = true;
  socket?.close();
  wake();
}

/**
 * @param {Request} message
 * @returns {Promise<Reply>}
 */
export async function request(message) {
  if (!socket || connection.status !== "ready") return failure("Not connected to tabwarden.");
  const id = ++lastId;
  const { promise, resolve } = /** @type {PromiseWithResolvers<Reply>} */ (Promise.withResolvers());
  const patience = setTimeout(() => resolve(failure("tabwarden did not answer.")), REPLY_MS);
  waiting.set(id, resolve);
  socket.send({ ...message, id });
  const reply = await promise;
  clearTimeout(patience);
  waiting.delete(id);
  return reply;
}
