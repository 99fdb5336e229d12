// Small pieces that cards and views share.
import { h, setText, show, showText } from "./dom.js";
import { watchingMoves } from "./guard.js";
import { callerOf, leaseOf, ownCallerName, render, tabAt } from "./model.js";
import { oneLine, originOf, sentence, siteName } from "./text.js";

/** @import { Reply } from "../protocol.js" */
/** @import { Tab } from "./model.js" */

/** Sends one request at a time for a group of controls, and shows its error beside them. */
export function outcome() {
  const element = h("p", { class: "error", role: "alert" });
  let message = "";
  let subject = "";
  let busy = false;
  return {
    element,
    /** @param {string} [about] An error goes when what it was about changes. */
    update(about = "") {
      if (about !== subject) message = "";
      subject = about;
      setText(element, message);
    },
    /** @param {() => Promise<Reply>} send */
    async run(send) {
      if (busy) return undefined;
      busy = true;
      message = "";
      const reply = await send();
      busy = false;
      message = reply.error ? sentence(reply.error.message || reply.error.code) : "";
      render();
      if (message) watchingMoves(() => element.scrollIntoView({ block: "nearest" }));
      return reply;
    },
  };
}

/** A caller's name is its own claim, so it is quoted, and the credential that it proved stands apart. */
export function callerLine() {
  const name = h("q", { class: "claim", title: "The name that the agent gave itself" });
  const credential = h("bdi");
  const proved = h("span", { class: "credential", title: "The credential that the agent proved" }, "credential: ", credential);
  const outsider = h("span", {}, name, " ", proved);
  const own = h("span", { class: "label" });
  return {
    element: h("p", { class: "caller" }, outsider, own),
    /** @param {string} id */
    update(id) {
      const caller = callerOf(id);
      showText(own, ownCallerName(id));
      show(outsider, own.hidden);
      setText(name, own.hidden ? oneLine(caller?.name) || "unnamed" : "");
      setText(credential, own.hidden ? oneLine(caller?.credential) || "unknown" : "");
    },
  };
}

/**
 * For a menu, which has no styles to set the claim apart: what is proved comes first, where it can't be pushed aside.
 * @param {string} id
 */
export function callerLabel(id) {
  const caller = callerOf(id);
  const [credential, name] = [oneLine(caller?.credential), oneLine(caller?.name)];
  return ownCallerName(id) || (name === credential ? credential : `${credential}: “${name}”`);
}

/** A tab's title, which may be cut short, and its origin, which never is. */
export function tabLine() {
  const title = h("p", { class: "title" });
  const origin = h("p", { class: "origin" });
  return {
    element: h("div", { class: "tab" }, title, origin),
    /** @param {Tab | undefined} tab */
    update(tab) {
      setText(title, tab ? oneLine(tab.title) || "Untitled" : "The tab can’t be found");
      showText(origin, originOf(tab?.url));
    },
  };
}

/**
 * A warning that ends in an origin.
 * @param {string} words
 */
export function siteWarning(words) {
  const origin = h("span", { class: "origin" });
  const element = h("p", { class: "warning" }, `${words} `, origin);
  return {
    element,
    /** @param {string | undefined | false} site Nothing hides it. */
    update(site) {
      show(element, site);
      setText(origin, siteName(site || ""));
    },
  };
}

/** Says so if lending a tab would end the lease that the caller has. */
export function replacementWarning() {
  const warning = siteWarning("This takes the place of the agent’s present lease on");
  return {
    element: warning.element,
    /**
     * @param {string} caller
     * @param {Tab} [tab] None for a tab that isn't open yet.
     */
    update(caller, tab) {
      const lease = leaseOf(caller);
      warning.update(lease && (!tab || tabAt(lease.tab) !== tab) && lease.origin);
    },
  };
}

/** @param {Tab | undefined} tab */
export function isLendable(tab) {
  return Boolean(originOf(tab?.url));
}

/** @param {number} tabId */
export async function goTo(tabId) {
  const tab = await chrome.tabs.update(tabId, { active: true }).catch(() => undefined);
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
