// Says a tool call in plain words. The arguments are the model's own, and may be anything.
import { capitalized, counted, oneLine } from "../text.js";

/** @type {Record<string, string>} */
const VERBS = {
  accessibility_tree: "Look at the page",
  find_elements: "Look for",
  read_page: "Read the page",
  get_text: "Read the text of",
  dom_outline: "Look at the markup",
  screenshot: "Take a screenshot",
  wait: "Wait for",
  navigate: "Go to",
  select: "Choose in",
  type: "Type into",
  hover: "Point at",
  upload: "Upload to",
  dialog: "Answer the dialog",
  diagnose: "Check the page for problems",
  query_console: "Read the console",
  query_network: "Read the requests",
  emulate: "Change the emulated device",
  trace: "Record a trace",
  evaluate: "Run a script",
  watches: "List your watches",
  file_list: "List files",
  file_read: "Read the file",
  file_write: "Write the file",
  file_edit: "Edit the file",
};

/**
 * For a tool whose `action` says what it does. The first is what it does without one.
 * @param {Record<string, string>} verbs
 * @returns {(given: Record<string, any>) => string | false}
 */
function byAction(verbs) {
  return ({ action = Object.keys(verbs)[0] }) => Object.hasOwn(verbs, action) && verbs[action];
}

/** @type {Record<string, (given: Record<string, any>) => string | false | undefined>} */
const SPECIAL_CASES = {
  tabs: byAction({
    list: "List its tabs",
    open: "Open a tab at",
    select: "Switch tabs",
    focus: "Bring a tab forward",
    close: "Close a tab",
    request: "Ask for a tab",
  }),
  routines: byAction({ list: "List the routines", run: "Run the routine", export: "Export steps" }),
  learn: byAction({ start: "Start learning", finish: "Finish learning", cancel: "Give up learning" }),
  navigate: ({ action }) => (action === "reload" ? "Reload" : ["back", "forward"].includes(action) && `Go ${action}`),
  wait: ({ approval }) => approval && "Wait for your answer",
  get_text: ({ target }) => !target && "Read the page’s text",
  steps: ({ steps, fill }) => {
    return `Do ${counted([steps, fill].filter(Array.isArray).flat().length, "step")}`;
  },
};

const SUBJECTS = ["goal", "name", "keys", "target", "query", "url", "path", "text", "gone", "direction"];

/**
 * @param {string | undefined} json
 * @returns {Record<string, unknown> | undefined}
 */
export function parseArguments(json) {
  try {
    const parsed = JSON.parse(json || "{}");
    return parsed instanceof Object ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** @param {import("./shapes.js").Call} call */
export function describeCall(call) {
  const name = call.name.replace(/^browser_/, "");
  const all = Object.entries(parseArguments(call.arguments) ?? {});
  const given = Object.fromEntries(all.filter(([, value]) => typeof value === "string" || Array.isArray(value)));
  const special = Object.hasOwn(SPECIAL_CASES, name) && SPECIAL_CASES[name](given);
  const subject = SUBJECTS.map((key) => given[key]).find((value) => typeof value === "string") ?? "";
  return {
    verb: special || (Object.hasOwn(VERBS, name) ? VERBS[name] : capitalized(name.replaceAll("_", " "))),
    subject: oneLine(`${subject}`.slice(0, 200)),
  };
}
