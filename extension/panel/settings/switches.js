// The settings that are in force at once: the switches, and this browser's pairing.
import { button, h, keyed, setText } from "../dom.js";
import { guard } from "../guard.js";
import { pairByCode, request } from "../link.js";
import { model } from "../model.js";
import { outcome } from "../parts.js";
import { switchPart } from "../switch.js";
import { oneLine, sentence } from "../text.js";

/** @import { Capability } from "../../protocol.js" */

const CAPABILITIES = new Map([
  ["page", "Read a page’s text."],
  ["snapshot", "See a page’s structure, and take screenshots."],
  ["actions", "Click, type, choose, drag and upload."],
  ["navigation", "Go to addresses, back and forward, and reload."],
  ["tabs", "List, open, switch and close its own tabs."],
  ["diagnostics", "Read console messages and network requests."],
  ["emulate", "Pretend to be another device, place or network."],
  ["trace", "Record how a page performs, into a file."],
  ["files", "List and read files in the workspace, and ask to change them. Each change shows you a diff first."],
  ["routines", "List, run and export routines, and ask to learn a playbook for a site."],
  ["watches", "See your watches: their addresses, values and history. Only you can add or change one."],
  ["evaluate", "Run its own code in a page. The riskiest of these."],
]);

/** @param {Capability} capability */
function capabilityPart({ name }) {
  const allows = CAPABILITIES.get(name) ?? "See tabwarden’s documentation for what this allows.";
  return switchPart(oneLine(name), allows, (on) => request({ type: "capability", name, on }));
}

export function switchesPart() {
  const access = switchPart("Agent access", "While this is off, no agent can use this browser.", (on) =>
    request({ type: "access", on }),
  );
  const capabilities = h("ul", { class: "rows switches" });
  const draw = keyed(capabilities, (/** @type {Capability} */ { name }) => name, capabilityPart);
  const name = h("strong");
  const version = h("p", { class: "hint" });
  const result = outcome();
  const problem = h("p", { class: "error", role: "alert" });
  const pair = button("Pair again", () => pairByCode(true));
  const unpair = button("Unpair", () => result.run(unpairing), "danger");
  guard(pair);
  guard(unpair);

  // Success closes the socket, perhaps ahead of the reply.
  async function unpairing() {
    const reply = await request({ type: "unpair" });
    return reply.error?.code === "extension" ? {} : reply;
  }

  return {
    element: h(
      "div",
      { class: "stack loose" },
      h(
        "div",
        {},
        h("h2", {}, "Switches"),
        h("p", { class: "hint" }, "These are in force at once: Save and Cancel don’t touch them."),
        h("ul", { class: "rows switches" }, access.element),
      ),
      h(
        "div",
        {},
        h("h2", { class: "label" }, "What agents can do"),
        h("p", { class: "hint" }, "For every agent, the chat included."),
        capabilities,
      ),
      h(
        "div",
        { class: "stack" },
        h("div", {}, h("h2", { class: "label" }, "This browser"), name, version),
        h("div", { class: "buttons even" }, pair, unpair),
        result.element,
        problem,
      ),
    ),
    /** @param {import("../../protocol.js").State} state */
    update(state) {
      access.update({ on: state.browser.access });
      draw(state.capabilities);
      setText(name, oneLine(state.browser.name));
      const { address, problem: failed } = model.snapshot.connection;
      setText(version, `Paired with tabwarden ${oneLine(state.version)} at ${address}`);
      setText(problem, failed ? `${sentence(failed)} The earlier pairing still works.` : "");
      result.update();
    },
  };
}
