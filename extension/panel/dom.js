// Builds elements once and then changes only what differs, which keeps focus, selections, scrolling and open menus.

let lastId = 0;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string)} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {string} name
 * @param {() => unknown} onClick
 * @param {string} [style]
 */
export function button(name, onClick, style = "") {
  const element = h("button", { type: "button", class: style }, name);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {HTMLInputElement} input
 * @param {() => void} act
 */
export function onEnter(input, act) {
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) act();
  });
}

/**
 * The element's id, for a label or a description to refer to.
 * @param {Element} element
 */
export function idOf(element) {
  element.id ||= `e${++lastId}`;
  return element.id;
}

/**
 * @param {string} name
 * @param {HTMLElement} control
 */
export function field(name, control) {
  return h("div", { class: "field" }, h("label", { for: idOf(control) }, name), control);
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLElement} element
 * @param {unknown} shown
 */
export function show(element, shown) {
  element.toggleAttribute("hidden", !shown);
}

/**
 * Sets the text of an element that is hidden without any.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function showText(element, text) {
  setText(element, text);
  show(element, text);
}

/**
 * The server's messages put commands between backticks.
 * @param {string} message
 */
export function withCode(message) {
  const parts = message.split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? h("code", {}, part) : part)).filter(Boolean);
}

/**
 * Keeps a container's children in step with a list: one part for each key, for as long as the key is there.
 * @template Item
 * @param {HTMLElement} container
 * @param {(item: Item, index: number) => string | number} keyOf
 * @param {(item: Item) => { element: HTMLElement, update?: (item: Item) => void }} create
 * @returns {(items: Item[]) => void}
 */
export function keyed(container, keyOf, create) {
  /** @type {Map<string | number, ReturnType<typeof create>>} */
  const parts = new Map();
  return (items) => {
    const wanted = new Map(items.map((item, index) => [keyOf(item, index), item]));
    for (const [key, part] of parts) {
      if (wanted.has(key)) continue;
      part.element.remove();
      parts.delete(key);
    }
    let next = container.firstElementChild;
    for (const [key, item] of wanted) {
      const part = parts.get(key) ?? create(item);
      parts.set(key, part);
      part.update?.(item);
      if (part.element === next) next = next.nextElementSibling;
      else container.insertBefore(part.element, next);
    }
  };
}

/**
 * @param {HTMLSelectElement} select
 * @returns {(options: { value: string, name: string }[]) => void}
 */
export function keyedOptions(select) {
  return keyed(
    select,
    ({ value }) => value,
    ({ value }) => {
      const element = h("option", { value });
      return { element, update: ({ name }) => setText(element, name) };
    },
  );
}
