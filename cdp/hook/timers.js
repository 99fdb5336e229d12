/**
 * Runs in the page's own world before its scripts, and changes nothing there. A debugger breakpoint on
 * each timer function has a condition that calls the returned reporter and never pauses. The reporter
 * is held in a randomly named `const`, which a page can't list, and uses only built-ins that it took
 * before the page could replace them.
 * @param {string} channel The reporter's name, and the event that the isolated world listens for.
 * @returns {(name: string, args: IArguments) => false}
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
