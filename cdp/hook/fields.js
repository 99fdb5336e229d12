// Runs in a world of its own in a tab that is being cast.

/** This outlasts a call. A look at the page gives it the focus anew, which mustn't bring on the next look. */
const castWorld = /** @type {{ lastField?: EventTarget }} */ (/** @type {unknown} */ (globalThis));

/** Settles when another field takes the focus, which it must before anything is typed into it. */
export function fieldFocused() {
  return new Promise((resolve) => {
    const listening = new AbortController();
    const hear = (/** @type {Event} */ event) => {
      // A closed shadow root shows only its host, so any focus that isn't plainly a link's or a button's counts.
      const [target] = event.composedPath();
      if (target instanceof HTMLAnchorElement || target instanceof HTMLButtonElement || target === castWorld.lastField) return;
      castWorld.lastField = target;
      listening.abort();
      resolve(true);
    };
    addEventListener("focusin", hear, { capture: true, signal: listening.signal });
  });
}
