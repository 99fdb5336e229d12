// The scriptlets that filter lists call for, run in the page's own world ahead of its scripts.
// A list gives only names, patterns and values from a fixed set, and so can't put code or data of its own into a page.

/** @typedef {(text: unknown) => boolean} Test */

const ABORTED = Math.random().toString(36).slice(2);

/**
 * A /regular expression/ or plain text. An empty one fits all.
 * @returns {Test}
 */
function testFor(pattern = "") {
  const [, source, flags] = /^\/(.+)\/([gimsu]*)$/s.exec(pattern) ?? [];
  const expression = source && new RegExp(source, flags.replace("g", ""));
  return (text) => (expression ? expression.test(String(text)) : String(text).includes(pattern));
}

/**
 * The same, with ! before it for the opposite. In the other scriptlets a ! is the script's own, as in !function.
 * @returns {Test}
 */
function signedTestFor(pattern = "") {
  const isOpposite = /^!./s.test(pattern);
  const test = testFor(pattern.slice(Number(isOpposite)));
  return (text) => test(text) !== isOpposite;
}

/**
 * A /regular expression/ or a whole name.
 * @param {string} pattern
 * @returns {Test}
 */
function nameTestFor(pattern) {
  return pattern.startsWith("/") ? testFor(pattern) : (name) => name === pattern;
}

/** @returns {never} */
function abort() {
  throw new ReferenceError(ABORTED);
}

/**
 * Calls back with the owner of a path's last property, now or once the page has made that owner.
 * @param {any} owner
 * @param {string} path
 * @param {(owner: any, name: string) => void} take
 */
function reach(owner, path, take) {
  if (Object(owner) !== owner) return;
  const [name, ...rest] = path.split(".");
  if (!rest.length) return take(owner, name);
  const onward = (/** @type {unknown} */ value) => reach(value, rest.join("."), take);
  if (Object(owner[name]) === owner[name]) onward(owner[name]);
  if (Object(owner[name]) !== owner[name] || Object.getOwnPropertyDescriptor(owner, name)?.set)
    intercept(owner, name, { onSet: onward });
}

/**
 * Puts hooks before a property, which otherwise works as it did.
 * @param {any} owner
 * @param {string} name
 * @param {{onGet?: () => void, onSet?: (value: unknown) => void}} hooks
 */
function intercept(owner, name, { onGet, onSet }) {
  /** @type {PropertyDescriptor | undefined} */
  let former;
  for (let at = owner; at && !former; at = Object.getPrototypeOf(at)) former = Object.getOwnPropertyDescriptor(at, name);
  let value = former?.value;
  Reflect.defineProperty(owner, name, {
    configurable: true,
    get() {
      onGet?.();
      return former?.get ? former.get.call(this) : value;
    },
    set(next) {
      onSet?.(next);
      if (former?.set) former.set.call(this, next);
      else value = next;
    },
  });
}

/**
 * @param {string} path
 * @param {() => unknown} shouldAbort
 */
function abortUse(path, shouldAbort) {
  const check = () => shouldAbort() && abort();
  reach(window, path, (owner, name) => intercept(owner, name, { onGet: check, onSet: check }));
}

/**
 * Puts a function between a built-in and its callers.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], proceed: () => any, self: any) => unknown} between
 */
function wrap(owner, name, between) {
  owner[name] = new Proxy(owner[name], {
    apply: (native, self, args) => between(args, () => Reflect.apply(native, self, args), self),
  });
}

/** @type {Record<string, () => unknown>} */
const CONSTANTS = {
  undefined: () => undefined,
  null: () => null,
  true: () => true,
  false: () => false,
  "": () => "",
  "''": () => "",
  emptyStr: () => "",
  yes: () => "yes",
  no: () => "no",
  "[]": () => [],
  emptyArr: () => [],
  emptyArray: () => [],
  "{}": () => ({}),
  emptyObj: () => ({}),
  noopFunc: () => () => {},
  trueFunc: () => () => true,
  falseFunc: () => () => false,
  throwFunc: () => abort,
};

const SMALL_NUMBER = /^-?\d{1,5}$/;
// No word that gives consent is among these.
const STORABLE =
  /^(|\d{1,5}|true|false|t|f|y|n|yes|no|on|off|ok|done|none|hide|hidden|null|undefined|\{\}|\[\]|""|(reject|disallow|dismiss|close|disable|uncheck)(e?d)?|deny|denied|necessary|required|essential|nonessential|functional|forever)$/i;

/** @param {string} name */
function noTimer(name) {
  return (pattern = "", delay = "") => {
    if (!pattern && !delay) return;
    const fits = signedTestFor(pattern);
    const fitsDelay = (/** @type {unknown} */ given) =>
      !delay || (Number(given) === Number(delay.replace("!", ""))) !== delay.startsWith("!");
    wrap(window, name, (args, proceed) => {
      if (fits(args[0]) && fitsDelay(args[1])) args[0] = () => {};
      return proceed();
    });
  };
}

/**
 * Reads "url:ads method:POST", in which a bare pattern is for the URL.
 * @returns {(request: Record<string, unknown>) => boolean}
 */
function requestTest(conditions = "") {
  const tests = conditions.split(/\s+/).map((condition) => {
    const [, key = "url", pattern] = /^(?:([a-z]+):(?!\/\/))?(.*)$/is.exec(condition) ?? [];
    return { key, fits: signedTestFor(pattern === "*" ? "" : pattern) };
  });
  return (request) => conditions !== "" && tests.every(({ key, fits }) => fits(request[key] ?? ""));
}

/**
 * Finds, and with removes deletes, what lies at a path in which * and [] stand for every member.
 * @param {any} node
 * @param {string[]} path
 * @param {boolean} removes
 * @returns {boolean}
 */
function visit(node, [name, ...rest], removes) {
  if (Object(node) !== node) return false;
  const names = name === "*" || name === "[]" ? Object.keys(node) : Object.hasOwn(node, name) ? [name] : [];
  const finds = names.map((each) => (rest.length ? visit(node[each], rest, removes) : !removes || delete node[each]));
  return finds.includes(true);
}

/**
 * @param {string} selector
 * @param {(element: Element) => void} change
 */
function keepChanging(selector, change) {
  const run = () => document.querySelectorAll(selector).forEach(change);
  run();
  new MutationObserver(run).observe(document, { subtree: true, childList: true, attributes: true });
}

/** @param {"localStorage" | "sessionStorage"} area */
function setItem(area) {
  return (key = "", value = "") => {
    if (value === "$remove$") window[area].removeItem(key);
    else if (STORABLE.test(value)) window[area].setItem(key, value);
  };
}

/** @type {Record<string, (...words: string[]) => void>} */
const SCRIPTLETS = {
  abortOnRead: (path) => reach(window, path, (owner, name) => intercept(owner, name, { onGet: abort })),
  abortOnWrite: (path) => reach(window, path, (owner, name) => intercept(owner, name, { onSet: abort })),
  abortScript(path, text, source) {
    const [fitsText, fitsSource] = [testFor(text), testFor(source)];
    abortUse(path, () => {
      const script = document.currentScript;
      return script instanceof HTMLScriptElement && fitsSource(script.src) && fitsText(script.text);
    });
  },
  abortOnStack(path, pattern) {
    const fits = testFor(pattern);
    abortUse(path, () => fits(new Error().stack?.replaceAll(location.href, "inlineScript")));
  },
  setConstant(path, word = "") {
    if (!Object.hasOwn(CONSTANTS, word) && !SMALL_NUMBER.test(word)) return;
    const value = SMALL_NUMBER.test(word) ? Number(word) : CONSTANTS[word]();
    reach(window, path, (owner, name) => Reflect.defineProperty(owner, name, { configurable: true, get: () => value, set() {} }));
  },
  noTimeout: noTimer("setTimeout"),
  noInterval: noTimer("setInterval"),
  noListener(type = "", handler = "") {
    if (!type && !handler) return;
    const [fitsType, fitsHandler] = [type ? nameTestFor(type) : testFor(), testFor(handler)];
    wrap(EventTarget.prototype, "addEventListener", (args, proceed) =>
      fitsType(args[0]) && fitsHandler(args[1]) ? undefined : proceed(),
    );
  },
  noWindowOpen(pattern) {
    const fits = signedTestFor(pattern);
    wrap(window, "open", (args, proceed) => (fits(args.join(" ")) ? null : proceed()));
  },
  noFetch(conditions) {
    const fits = requestTest(conditions);
    wrap(window, "fetch", ([input, options], proceed) => {
      const request = { url: input?.url ?? input, method: input?.method ?? "GET", ...options };
      return fits(request) ? Promise.resolve(new Response("")) : proceed();
    });
  },
  noXHR(conditions) {
    const fits = requestTest(conditions);
    wrap(XMLHttpRequest.prototype, "open", (args, proceed) => {
      if (fits({ method: args[0], url: args[1] })) args.splice(0, 2, "GET", "data:,");
      return proceed();
    });
  },
  noEval(pattern) {
    const fits = testFor(pattern);
    wrap(window, "eval", ([code], proceed) => (fits(code) ? undefined : proceed()));
  },
  pruneJSON(paths = "", needed = "") {
    const [pruned, required] = [paths, needed].map((list) =>
      list
        .split(/\s+/)
        .filter(Boolean)
        .map((path) => path.split(".")),
    );
    const prune = (/** @type {unknown} */ data) => {
      if (required.every((path) => visit(data, path, false))) for (const path of pruned) visit(data, path, true);
      return data;
    };
    wrap(JSON, "parse", (_, proceed) => prune(proceed()));
    wrap(Response.prototype, "json", (_, proceed) => proceed().then(prune));
  },
  removeAttribute(names, selector) {
    const list = names.split("|").map((name) => name.trim());
    keepChanging(selector || list.map((name) => `[${name}]`).join(), (element) => {
      for (const name of list) element.removeAttribute(name);
    });
  },
  removeClass(names, selector) {
    const list = names.split("|").map((name) => name.trim());
    keepChanging(selector || list.map((name) => `.${CSS.escape(name)}`).join(), (element) => {
      if (list.some((name) => element.classList.contains(name))) element.classList.remove(...list);
    });
  },
  removeText(nodeName, pattern) {
    const fitsName = nameTestFor(nodeName.toLowerCase());
    const fits = testFor(pattern);
    // The parser lets observers run before it runs a script.
    const observer = new MutationObserver((records) => {
      for (const node of records.flatMap(({ addedNodes }) => [...addedNodes])) {
        const holder = [node, node.parentNode].find((each) => each && fitsName(each.nodeName.toLowerCase()));
        if (holder?.textContent && fits(holder.textContent)) {
          for (const text of holder instanceof Text ? [holder] : holder.childNodes) text.textContent = "";
        }
      }
    });
    observer.observe(document, { subtree: true, childList: true });
    addEventListener("DOMContentLoaded", () => observer.disconnect());
  },
  setCookie(name, value = "") {
    // biome-ignore lint/suspicious/noDocumentCookie: The page's first script must find it, and the cookie store is asynchronous.
    if (STORABLE.test(value)) document.cookie = `${encodeURIComponent(name)}=${encodeURIComponent(value)}; path=/`;
  },
  setLocalItem: setItem("localStorage"),
  setSessionItem: setItem("sessionStorage"),
};

/**
 * @param {string} host
 * @param {string[][]} calls
 */
export function runScriptlets(host, calls) {
  if (location.hostname.replace(/\.$/, "") !== host) return;
  // An aborted ad script is no error of the page's.
  addEventListener("error", (event) => {
    if (!event.message?.includes(ABORTED)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
  for (const [name, ...words] of calls) {
    try {
      SCRIPTLETS[name](...words);
    } catch {
      // One malformed rule shouldn't cost the others.
    }
  }
}
