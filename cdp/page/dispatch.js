// The one door through which the Go side calls the other modules' exported functions.
import { Refusal } from "./ids.js";

/** @param {Record<string, (...args: any[]) => unknown>} functions */
export function dispatcher(functions) {
  /**
   * @param {"json" | "nodes"} form
   * @param {string} name
   * @param {unknown[]} args
   */
  return async (form, name, ...args) => {
    try {
      const value = await functions[name](...args);
      // One string crosses the protocol much faster than a structure does.
      return form === "nodes" ? value : JSON.stringify({ value });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ refusal: { code: error.code, message: error.message, quote: error.quote } });
    }
  };
}
