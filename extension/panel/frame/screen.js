// A team's chat page in a frame, under our own controls for it.
import { loanPart } from "../chat/loan.js";
import { button, h, setText, show } from "../dom.js";
import { lend } from "../link.js";
import { render } from "../model.js";
import { Bridge } from "./bridge.js";

/** It keeps its own origin, and so its sign-in. Neither it nor a window that it opens can navigate the panel. */
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-popups";

/**
 * Chrome treats a framed page as a third party, without its cookies, unless the extension has its origin's permission.
 * @param {URL} url
 * @param {() => void} reload
 */
function signInButton({ protocol, hostname, port }, reload) {
  // A pattern with no port would cover every port.
  const permission = { origins: [`${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`] };

  /** @param {boolean} isGranted */
  function update(isGranted) {
    show(element, !isGranted);
    render();
  }

  const element = button(
    "Use my sign-in",
    async () => {
      const isGranted = await chrome.permissions.request(permission);
      update(isGranted);
      if (isGranted) reload();
    },
    "link",
  );
  element.title = "Asks Chrome to let this one site have its cookies here";
  show(element, false);
  chrome.permissions.contains(permission).then(update);
  return element;
}

/** @param {string} address */
export function framedScreen(address) {
  const url = new URL(address);
  const frame = h("iframe", {
    title: `The page of ${url.origin}`,
    sandbox: SANDBOX,
    allow: "clipboard-write",
    referrerpolicy: "no-referrer",
  });
  const reload = () => frame.setAttribute("src", url.href);
  const bridge = new Bridge(frame, url.origin);
  reload();

  const loan = loanPart((tab) => lend(bridge.caller, tab));
  const status = h("p", { class: "hint", role: "status" });
  const problem = h("p", { class: "error", role: "alert" });
  const caption = h(
    "div",
    { class: "caption" },
    h("p", {}, h("span", { class: "hint" }, "Below is the page of "), h("span", { class: "origin" }, url.origin)),
    signInButton(url, reload),
    button("Reload", reload, "link"),
  );

  return {
    element: h(
      "div",
      { class: "screen", "data-frame": "" },
      h("div", { class: "padded stack tight" }, loan.element, status, problem),
      h("div", { class: "framed" }, caption, frame),
    ),
    close: () => bridge.close(),
    /** @param {import("../../protocol.js").State} state */
    update(state) {
      bridge.update();
      loan.update(state, bridge.caller, Boolean(bridge.caller));
      setText(status, bridge.isGreeted ? "A loan ends when you switch tabs." : "The page hasn’t asked for the browser tools.");
      setText(problem, bridge.problem);
    },
  };
}
