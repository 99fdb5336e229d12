// Lists the browser tools and calls one. A real page would hand them to its model.
import { connect } from "./tabwarden.js";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const tool = /** @type {HTMLSelectElement} */ (byId("tool"));
const given = /** @type {HTMLTextAreaElement} */ (byId("arguments"));
const submit = /** @type {HTMLButtonElement} */ (byId("call"));
let lastReset = "";

const call = connect(
  (tools) => {
    const chosen = tool.value || "browser_read_page";
    tool.replaceChildren(...tools.map(({ name }) => new Option(name, name, false, name === chosen)));
    byId("status").textContent = `Connected, with ${tools.length} tools.${lastReset}`;
    submit.disabled = false;
  },
  (reason) => {
    lastReset = ` Last reset: ${reason}.`;
    byId("status").textContent = `Waiting for the panel.${lastReset}`;
    submit.disabled = true;
  },
);

document.forms[0].addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("result").textContent = "Calling…";
  byId("pictures").replaceChildren();
  try {
    const { text, images } = await call(tool.value, JSON.parse(given.value));
    // A result holds a web page's words, so it is only ever shown as text.
    byId("result").textContent = text;
    for (const image of images) {
      byId("pictures").append(Object.assign(new Image(), { alt: "The tool’s picture", src: `data:image/jpeg;base64,${image}` }));
    }
  } catch (error) {
    byId("result").textContent = `${error}`;
  }
});
