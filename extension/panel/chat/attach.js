// The Attach menu, and its list of other tabs.
import { button, h } from "../dom.js";
import { holdAll } from "../guard.js";
import { icon, iconButton } from "../icons.js";
import { model, render } from "../model.js";
import { isLendable } from "../parts.js";
import { oneLine, originOf } from "../text.js";

/** @import { Tab } from "../model.js" */
/** @import { Tray } from "./tray.js" */

/** @param {Record<string, string>} attributes */
function popover(attributes) {
  const element = h("div", { ...attributes, popover: "" });
  // A second click must not fall through onto a card that this covered.
  element.addEventListener("beforetoggle", holdAll);
  return element;
}

/**
 * @param {HTMLElement} menu
 * @param {KeyboardEvent} event
 */
function moveInMenu(menu, event) {
  const items = [...menu.querySelectorAll("button")].filter((item) => !item.disabled);
  const at = items.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  items.at(next)?.focus();
}

/** @param {(tabs: Tab[]) => void} attach */
function tabChooser(attach) {
  /** @type {{ tab: Tab, box: HTMLInputElement }[]} As they were when the list was drawn. */
  let rows = [];
  const ticked = () => rows.filter(({ box }) => box.checked).map(({ tab }) => tab);
  const list = h("div", { class: "choices" });
  const done = button("Attach tabs", () => attach(ticked()), "primary");
  const element = popover({ class: "menu tabs", role: "dialog", "aria-label": "Other tabs" });
  const cancel = button("Cancel", () => element.hidePopover());
  element.append(h("p", { class: "label" }, "Tick the tabs to compare"), list, h("div", { class: "buttons even" }, cancel, done));
  list.addEventListener("change", () => {
    done.disabled = !ticked().length;
  });

  return {
    element,
    open() {
      const tabs = [...model.tabs.values()].filter((tab) => tab !== model.front && isLendable(tab));
      rows = tabs.map((tab) => ({ tab, box: h("input", { type: "checkbox" }) }));
      list.replaceChildren(
        ...rows.map(({ tab, box }) => {
          const title = h("span", { class: "clipped" }, oneLine(tab.title) || "Untitled");
          return h("label", {}, box, title, h("span", { class: "origin" }, originOf(tab.url)));
        }),
      );
      if (!rows.length) list.append(h("p", {}, "No other tab shows a web page."));
      done.disabled = true;
      element.showPopover();
      (rows[0]?.box ?? cancel).focus();
    },
  };
}

/**
 * @param {() => Tray} tray Of the chat on show.
 * @param {() => void} onAttached
 */
export function attachMenu(tray, onAttached) {
  const menu = popover({ class: "menu", role: "menu", "aria-label": "Attach" });
  const opener = iconButton("Attach", "clip", () => {}, "attach");
  opener.popoverTargetElement = menu;
  opener.ariaHasPopup = "menu";

  function close() {
    menu.hidePopover();
    tabs.element.hidePopover();
  }

  const tabs = tabChooser((chosen) => {
    for (const tab of chosen) tray().addTab(tab);
    close();
    onAttached();
  });
  const files = h("input", { type: "file", accept: "image/*,application/pdf", multiple: "", hidden: "" });
  files.addEventListener("change", () => {
    for (const file of files.files ?? []) tray().takeFile(file);
    files.value = "";
    onAttached();
  });

  /**
   * @param {string} name
   * @param {import("../icons.js").IconName} picture
   * @param {() => void} act
   */
  function item(name, picture, act) {
    const element = button(name, () => {
      close();
      act();
      render();
    });
    element.role = "menuitem";
    element.prepend(icon(picture));
    return element;
  }

  /**
   * @param {string} name
   * @param {"page" | "selection" | "element" | "screenshot"} kind
   */
  const fromFront = (name, kind) =>
    item(name, kind, () => {
      if (!model.front) return;
      if (kind === "page") tray().page.want(model.front);
      else tray().takeFromTab(kind, model.front);
      onAttached();
    });

  const needPage = [
    fromFront("This page", "page"),
    fromFront("Selection", "selection"),
    fromFront("Pick an element", "element"),
    fromFront("Screenshot", "screenshot"),
  ];
  menu.append(
    ...needPage,
    item("Other tabs…", "tabs", tabs.open),
    item("File…", "pdf", () => files.click()),
  );
  menu.addEventListener("keydown", (event) => moveInMenu(menu, event));
  menu.addEventListener("toggle", () => {
    if (menu.matches(":popover-open")) /** @type {HTMLElement} */ (menu.querySelector(":enabled")).focus();
  });

  return {
    elements: [opener, menu, tabs.element, files],
    close,
    update() {
      for (const each of needPage) each.disabled = !isLendable(model.front);
    },
  };
}
