// Sends the address of the page in front, or of its media, to a configured webhook.
import { api } from "../api.js";
import { button, field, h, keyed, keyedOptions, setText, show, showText } from "../dom.js";
import { guard } from "../guard.js";
import { placeOf, TAB_CLOSED } from "../link.js";
import { render } from "../model.js";
import { outcome } from "../parts.js";
import { capitalized, oneLine } from "../text.js";

/**
 * @typedef {{ id: string, kind: string, title: string, url: string, hasCredentials: boolean, obstacle: string }} Item
 * @typedef {{ name: string, host: string }} Webhook
 */

/** @param {Item} item */
function nameOf({ kind, title, url, obstacle }) {
  const file = URL.parse(url)?.pathname.split("/").pop();
  return kind === "page" ? "This page" : `${capitalized(kind)}: ${oneLine(file || title)}${obstacle ? " (can’t be sent)" : ""}`;
}

export function sendingPart() {
  /** @type {import("../model.js").Tab | undefined} */
  let tab;
  /** @type {Item[]} */
  let items = [];
  /** @type {Item | undefined} */
  let item;
  let subject = "";
  let sentTo = "";
  const result = outcome();

  /**
   * @param {string} path
   * @param {object} [more]
   */
  async function post(path, more) {
    const place = await placeOf(tab);
    return place ? api("POST", `handoff/${path}`, { body: { tab: place, ...more } }) : TAB_CLOSED;
  }

  function list() {
    return result.run(async () => {
      const asked = subject;
      const reply = await post("items");
      if (asked === subject) [items, sentTo, agreed.checked] = [reply.result?.items ?? items, "", false];
      return reply;
    });
  }

  /** @param {string} device */
  function send(device) {
    return result.run(async () => {
      sentTo = "";
      const reply = await post("send", { device, item: item?.id, title: item?.title, withCredentials: agreed.checked });
      if (!reply.error) [sentTo, agreed.checked] = [device, false];
      return reply;
    });
  }

  /** @param {Webhook} webhook */
  function deviceRow({ name, host }) {
    const control = button("Send", () => send(name), "primary small");
    control.ariaLabel = `Send to ${oneLine(name)}`;
    const words = h("div", {}, h("p", { class: "title" }, oneLine(name)), h("p", { class: "origin hint" }, oneLine(host)));
    return {
      element: h("li", { class: "spread" }, words, control),
      update() {
        control.disabled = !item || Boolean(item.obstacle) || (item.hasCredentials && !agreed.checked);
        guard(control, item?.id);
      },
    };
  }

  const look = button("", list, "small");
  const terms = h("p", { class: "hint" });
  const choice = h("select");
  const drawChoices = keyedOptions(choice);
  choice.addEventListener("change", () => {
    [sentTo, agreed.checked] = ["", false];
    render();
  });
  const [title, address] = [h("p", { class: "title" }), h("p", { class: "code origin scroll" })];
  const parcel = h("div", { class: "stack tight" }, title, address);
  const obstacle = h("p", { class: "warning" });
  const agreed = h("input", { type: "checkbox" });
  agreed.addEventListener("change", render);
  const consent = h("label", { class: "warning agreement" }, agreed, "Send the hidden part too. It looks like a credential.");
  const rows = h("ul", { class: "rows" });
  const draw = keyed(rows, (/** @type {Webhook} */ { name }) => name, deviceRow);
  const form = h("div", { class: "stack" }, field("What to send", choice), parcel, obstacle, consent, rows);
  const done = h("p", { class: "done", role: "status" });

  return {
    element: h(
      "div",
      { class: "stack sending" },
      h("div", { class: "spread" }, h("h3", {}, "Send an address"), look),
      terms,
      form,
      done,
      result.element,
    ),
    /**
     * @param {typeof tab} front None while it can't be sent, or the view is hidden.
     * @param {Webhook[]} webhooks
     */
    update(front, webhooks) {
      tab = front;
      if (subject !== `${tab?.id} ${tab?.url}`) [subject, items, sentTo] = [`${tab?.id} ${tab?.url}`, [], ""];
      look.disabled = !tab;
      setText(look, items.length ? "Look again" : "Choose what");
      guard(look, tab ? subject : "");
      show(look, webhooks.length);
      const what =
        "The device gets the title and address of the page, or of a video, sound or picture on it, and fetches that itself.";
      const missing = "To send to Home Assistant or another webhook, add a [[handoff]] to the config.";
      showText(terms, items.length ? "" : webhooks.length ? what : missing);
      drawChoices(items.map((each) => ({ value: each.id, name: nameOf(each) })));
      item = items.find(({ id }) => id === choice.value);
      show(form, item);
      show(parcel, item?.url);
      setText(title, oneLine(item?.title));
      setText(address, oneLine(item?.url));
      showText(obstacle, item?.obstacle ?? "");
      show(consent, item?.hasCredentials);
      draw(webhooks);
      showText(done, sentTo && `Sent to ${oneLine(sentTo)}.`);
      result.update(`${subject} ${item?.id}`);
    },
  };
}
