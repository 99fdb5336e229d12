// The settings that wait for Save, above those that don't.
import { approvalChoice } from "../approval.js";
import { catalog, loadCatalog, savePreferences } from "../catalog.js";
import { clearingPart } from "../chat/clearing.js";
import { button, field, h, idOf, setText, show, showText } from "../dom.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { addressField } from "../settings/address.js";
import { modelChoice } from "../settings/models.js";
import { switchesPart } from "../settings/switches.js";

/** @import { Preferences } from "../catalog.js" */

/**
 * @param {string} name
 * @param {string} words
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @param {(value: string) => void} edit
 */
function textSetting(name, words, control, edit) {
  const hint = h("p", { class: "hint" }, words);
  control.setAttribute("aria-describedby", idOf(hint));
  control.addEventListener("input", () => edit(control.value));
  return {
    element: h("div", { class: "stack tight" }, field(name, control), hint),
    /** @param {string} value */
    update(value) {
      if (control.value !== value) control.value = value;
    },
  };
}

/**
 * @param {() => void} leave
 * @returns {import("../navigation.js").View}
 */
export function settingsView(leave) {
  /** @type {Partial<Preferences>} What isn't saved yet. */
  let edits = {};
  let wasVisible = false;

  /** @param {Partial<Preferences>} change */
  function edit(change) {
    edits = { ...edits, ...change };
    render();
  }

  /** @param {Partial<Preferences>} start */
  function startFrom(start) {
    edits = start;
    models.reset();
    approval.withdraw();
  }

  const isEdited = () => Object.entries(edits).some(([key, value]) => Reflect.get(catalog.preferences ?? {}, key) !== value);

  async function saveAll() {
    const reply = catalog.preferences && isEdited() ? await savePreferences({ ...catalog.preferences, ...edits }) : {};
    if (reply.error) return reply;
    // Last, because it ends the connection.
    await address.save();
    close();
    return reply;
  }

  function close() {
    startFrom({});
    leave();
  }

  const models = modelChoice(edit);
  const prompt = textSetting("System prompt", "The model is told this at the start of every chat.", h("textarea"), (value) =>
    edit({ systemPrompt: value }),
  );
  const approval = approvalChoice("Approvals", "Let the chat do anything on every site that you lend it?", (approve) =>
    edit({ approve }),
  );
  const approvalHint = h("p", { class: "hint" }, "Which changes ask you first, in a tab that you lend to a chat.");
  const unasked = h("p", { class: "warning" }, "The chat acts as you in a lent tab, without asking.");
  const workspace = textSetting(
    "Workspace",
    "The full path of the one folder in which the chat may use files, while the “files” switch is on.",
    h("input", { type: "text", spellcheck: "false", autocomplete: "off" }),
    (value) => edit({ workspace: value }),
  );
  const preferences = h(
    "div",
    { class: "stack loose" },
    models.element,
    prompt.element,
    h("div", { class: "stack tight" }, approval.element, unasked, approvalHint),
    workspace.element,
  );
  const address = addressField();
  const restore = button("Restore defaults", () => {
    startFrom({ ...catalog.defaults });
    address.reset("");
    render();
  });
  const problem = h("p", { class: "error", role: "alert" });
  const clearing = clearingPart();
  const switches = switchesPart();
  const result = outcome();
  const save = button("Save", () => address.check() && result.run(saveAll), "primary");
  const cancel = button("Cancel", () => {
    address.reset();
    close();
  });
  const status = h("p", { class: "hint", role: "status" });

  return {
    name: "Settings",
    icon: "sliders",
    fills: true,
    element: h(
      "div",
      { class: "screen" },
      h(
        "div",
        { class: "scroller padded stack loose" },
        h("div", { class: "stack" }, h("h2", {}, "Chat"), problem, preferences),
        address.element,
        h("div", { class: "buttons" }, restore),
        h("div", { class: "stack" }, h("h2", {}, "History"), clearing.element),
        switches.element,
      ),
      h(
        "footer",
        { class: "stack" },
        result.element,
        h("div", { class: "spread" }, status, h("div", { class: "buttons" }, cancel, save)),
      ),
    ),
    update(state, visible) {
      if (visible && !wasVisible) loadCatalog();
      wasVisible = visible;
      switches.update(state);
      clearing.update(visible);
      result.update(`${visible} ${JSON.stringify(edits)}`);
      if (!visible) return;
      showText(problem, catalog.problem);
      show(preferences, catalog.preferences);
      if (catalog.preferences) {
        const chosen = { ...catalog.preferences, ...edits };
        models.update(chosen);
        prompt.update(chosen.systemPrompt);
        approval.update(chosen.approve, "every lent tab");
        show(unasked, chosen.approve === "never");
        workspace.update(chosen.workspace);
      }
      address.update();
      save.disabled = approval.isConfirming();
      setText(status, save.disabled ? "Confirm Approvals" : isEdited() || address.isChanged() ? "Not saved yet" : "");
    },
  };
}
