// Runs in the page's own world, and tells the isolated world of each timer that the page sets or clears.

/**
 * Makes the reporter. It uses only built-ins that it took before the page could replace them.
 * @param {string} channel The event that the isolated world listens for.
 * @returns {(name: string, args: ArrayLike<unknown>) => false} False, so that it can be a breakpoint's condition.
 */
export function timerReporter(channel) {
  const dispatch = dispatchEvent.bind(window);
  const Report = CustomEvent;
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
  const slice = Function.prototype.call.bind(String.prototype.slice);
  return (name, args) => {
    const sets = typeof args[0] === "function";
    const number = sets ? args[1] : args[0];
    const printable = typeof number === "number" || typeof number === "string" ? number : 0;
    dispatch(new Report(channel, { detail: `${name} ${printable} ${sets ? slice(sourceOf(args[0]), 0, 120) : ""}` }));
    return false;
  };
}

/**
 * Puts a proxy around each timer function, ahead of the page's scripts. Callbacks are passed on untouched.
 * @param {string} channel
 * @param {string[]} names
 */
export function reportTimers(channel, names) {
  const report = timerReporter(channel);
  const { apply } = Reflect;
  for (const name of names) {
    /** @type {ProxyHandler<Function>} */
    const handler = { apply: (native, self, args) => report(name, args) || apply(native, self, args) };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name), Object.setPrototypeOf(handler, null)));
  }
}
