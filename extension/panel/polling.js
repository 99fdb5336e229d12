/**
 * Loads again and again, but only while a view is shown.
 * @param {() => unknown} load
 * @param {number} ms
 * @param {() => void} [onHide]
 * @returns {(visible: boolean) => void}
 */
export function polling(load, ms, onHide) {
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;
  return (visible) => {
    if (visible && !timer) {
      timer = setInterval(load, ms);
      load();
    } else if (!visible && timer) {
      clearInterval(timer);
      timer = undefined;
      onHide?.();
    }
  };
}
