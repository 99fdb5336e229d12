// Says what stands between the person and a working panel, and how to get past it.
import { button, h, setText, show, showText } from "./dom.js";
import { guard } from "./guard.js";
import { pairByCode } from "./link.js";
import { model } from "./model.js";
import { addressForm } from "./settings/address.js";
import { oneLine, sentence } from "./text.js";

/** @type {Record<string, { short: string, heading?: string, words?: string }>} */
const STATES = {
  connecting: { short: "Connecting", heading: "Connecting…", words: "Looking for tabwarden on this computer." },
  offline: {
    short: "Not running",
    heading: "tabwarden isn’t running",
    words: "Start it in a terminal. If this panel closes as it starts, open it again.",
  },
  unpaired: {
    short: "Not paired",
    heading: "Pair this browser",
    words: "Pairing lets you lend tabs and answer agents from here. You get a code to confirm in a terminal.",
  },
  confirm: { short: "Pairing", heading: "Confirm this code", words: "Run this in a terminal within 5 minutes." },
  impostor: {
    short: "Not trusted",
    heading: "This server can’t prove that it is your tabwarden",
    words:
      "It was given no proof from this browser and nothing about your tabs. Another program may have taken the port. " +
      "Pair again only if you have reset or reinstalled tabwarden yourself.",
  },
  revoked: {
    short: "Not paired",
    heading: "This browser’s pairing was revoked",
    words: "It can’t lend tabs or answer agents until you pair it again.",
  },
  detached: {
    short: "Chrome not attached",
    heading: "tabwarden isn’t attached to Chrome",
    words: "No tab can be lent until it is.",
  },
  ready: { short: "Connected" },
};

export function connectionStatus() {
  const { connection, state } = model.snapshot;
  return state && !state.chrome.connected ? "detached" : connection.status;
}

/** @param {import("../protocol.js").State | null} state */
function accessProblem(state) {
  if (!state) return "";
  if (!state.browser.access) return "Agent access is off for this browser. You can turn it on in Settings.";
  const { blockedBy } = state.browser;
  return blockedBy ? `Agent access is off in “${oneLine(blockedBy)}”, another pairing of this Chrome.` : "";
}

export function connectionParts() {
  const indicator = h("p", { class: "indicator", role: "status" });
  const heading = h("h2");
  const words = h("p");
  const detail = h("p", { class: "hint" });
  const code = h("p", { class: "pairing-code" });
  const command = h("pre", { class: "code command" });
  const pair = button("Pair", () => pairByCode(true));
  const cancel = button("Cancel", () => pairByCode(false));
  const problem = h("p", { class: "error", role: "alert" });
  const buttons = h("div", { class: "buttons" }, pair, cancel);
  const elsewhere = addressForm();
  const screen = h(
    "section",
    { class: "connection stack" },
    heading,
    words,
    code,
    command,
    detail,
    buttons,
    problem,
    elsewhere.element,
  );
  const access = h("p", { class: "warning banner", role: "status" });

  return {
    indicator,
    elements: [screen, access],
    update() {
      const { connection, state } = model.snapshot;
      const status = connectionStatus();
      const look = STATES[status];
      setText(indicator, look.short);
      show(screen, look.heading);
      setText(heading, look.heading ?? "");
      setText(words, look.words ?? "");
      showText(code, connection.code ?? "");
      code.toggleAttribute("data-code", Boolean(connection.code));
      if (connection.code) code.dataset.code = connection.code;
      const pairing = connection.code ? `tabwarden pair ${connection.code}` : "";
      showText(command, status === "offline" ? "tabwarden serve --attach auto" : pairing);
      const address = ["offline", "impostor"].includes(status) && connection.address ? `Address: ${connection.address}` : "";
      showText(detail, status === "detached" ? sentence(state?.chrome.problem) : address);

      const canPair = ["unpaired", "revoked", "impostor"].includes(status);
      show(buttons, canPair || status === "confirm");
      show(pair, canPair);
      setText(pair, status === "impostor" ? "Pair again" : "Pair");
      pair.className = status === "impostor" ? "" : "primary";
      guard(pair, status === "impostor" ? status : "");
      show(cancel, status === "confirm");
      setText(problem, canPair ? sentence(connection.problem) : "");
      elsewhere.update(!state && status !== "confirm");
      showText(access, accessProblem(state));
    },
  };
}
