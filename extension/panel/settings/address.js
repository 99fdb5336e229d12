// The server's address, in Settings and on the screen that shows while there is no connection.
import { chooseAddress, chosenAddress, onAddressChosen, parseAddress, readWrittenTarget } from "../../target.js";
import { button, field, h, idOf, setText, show } from "../dom.js";
import { render } from "../model.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]):/;

export function addressField() {
  let saved = "";
  let complaining = false;
  const hint = h("p", { class: "hint" }, "Leave it empty for the address that tabwarden set up.");
  const remote = h("p", { class: "warning" }, "This isn’t a loopback address. Chats and pages travel to it unencrypted.");
  const problem = h("p", { class: "error", role: "alert" });
  const input = h("input", { type: "text", spellcheck: "false", autocomplete: "off", "aria-describedby": idOf(hint) });
  input.addEventListener("input", render);

  async function load() {
    input.value = saved = await chosenAddress();
    input.placeholder = (await readWrittenTarget().catch(() => undefined))?.address ?? "";
    render();
  }
  load();
  onAddressChosen(load);
  const isValid = () => !input.value.trim() || Boolean(parseAddress(input.value));

  return {
    element: h("div", { class: "stack tight" }, field("Server address", input), problem, remote, hint),
    isChanged: () => input.value.trim() !== saved,
    /** @param {string} [address] */
    reset(address = saved) {
      input.value = address;
    },
    /** Says what is wrong with it, if anything is. */
    check() {
      complaining = !isValid();
      render();
      if (complaining) input.focus();
      return !complaining;
    },
    save() {
      input.value = parseAddress(input.value);
      return chooseAddress(input.value);
    },
    update() {
      const address = parseAddress(input.value);
      complaining &&= !isValid();
      input.ariaInvalid = `${complaining}`;
      setText(problem, complaining ? "Give a host and a port, such as 127.0.0.1:7878." : "");
      show(remote, address && !LOOPBACK.test(address));
    },
  };
}

export function addressForm() {
  const address = addressField();
  const connect = button("Connect", () => address.check() && address.save());
  address.element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) connect.click();
  });
  const element = h(
    "details",
    {},
    h("summary", { class: "hint" }, "Use another address"),
    h("div", { class: "stack" }, address.element, h("div", { class: "buttons" }, connect)),
  );
  return {
    element,
    /** @param {boolean} shown */
    update(shown) {
      show(element, shown);
      address.update();
    },
  };
}
