// A control that gives access ignores the person for a moment after it appears, moves or comes to mean something else,
// so that it can't take a click that was meant for what was there before.

const PAUSE_MS = 400;

/** @type {WeakMap<Element, string>} */
const meanings = new WeakMap();
/** @type {WeakMap<Element, ReturnType<typeof setTimeout>>} */
const timers = new WeakMap();
/** @type {Element | null} The control that was pressed while it was held. */
let pressedEarly = null;

/** @param {Element} control */
function hold(control) {
  control.setAttribute("aria-disabled", "true");
  clearTimeout(timers.get(control));
  timers.set(
    control,
    setTimeout(() => control.removeAttribute("aria-disabled"), PAUSE_MS),
  );
}

/**
 * @param {Element} control
 * @param {string} [meaning] What using it would grant. Without one, only moving holds it.
 */
export function guard(control, meaning = "") {
  control.toggleAttribute("data-guarded", true);
  if ((meanings.get(control) ?? "") !== meaning) hold(control);
  meanings.set(control, meaning);
}

/** For when something that covered controls goes away. */
export function holdAll() {
  document.querySelectorAll("[data-guarded]").forEach(hold);
}

/**
 * Runs a change to the page, and holds the guarded controls that it moves.
 * @param {() => void} change
 */
export function watchingMoves(change) {
  const before = [...document.querySelectorAll("[data-guarded]")].map((control) => ({
    control,
    was: control.getBoundingClientRect(),
  }));
  change();
  for (const { control, was } of before) {
    const now = control.getBoundingClientRect();
    if (was.width && now.width && Math.hypot(now.x - was.x, now.y - was.y) > 2) hold(control);
  }
}

/** @param {Event} event */
const guardedTarget = (event) => /** @type {Element} */ (event.target).closest("[data-guarded]");

export function enforceGuards() {
  document.addEventListener(
    "pointerdown",
    (event) => {
      const control = guardedTarget(event);
      pressedEarly = control?.ariaDisabled === "true" ? control : null;
    },
    true,
  );
  document.addEventListener(
    "click",
    (event) => {
      const control = guardedTarget(event);
      if (control?.ariaDisabled === "true" || (control && event.detail && control === pressedEarly)) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    },
    true,
  );
}
