// One run of a routine, as the server reports it.
import { stream } from "../api.js";
import { placeOf, request, TAB_CLOSED } from "../link.js";
import { render } from "../model.js";
import { pathOf } from "./library.js";

export class Replay {
  /** @type {"running" | "passed" | "failed"} */
  status = "running";
  /** @type {string[]} The status of each step that has begun. */
  steps = [];
  problem = "";
  wasStopped = false;
  #caller = "";
  #ending = new AbortController();

  /**
   * @param {import("./library.js").Item} routine
   * @param {Record<string, string>} values
   * @param {import("../model.js").Tab} [shown] The tab to lend, as the person saw it.
   */
  async run(routine, values, shown) {
    const tab = await placeOf(shown);
    const options = { body: { values, tab }, signal: this.#ending.signal };
    const { error } =
      shown && !tab ? TAB_CLOSED : await stream("POST", `${pathOf(routine)}/run`, options, (events) => this.#take(events));
    if (this.status === "running") {
      this.status = "failed";
      this.problem ||= error?.message ?? "the connection to tabwarden ended";
    }
    this.steps = this.steps.map((status) => (status === "running" ? "failed" : status));
    render();
  }

  async stop() {
    this.wasStopped = true;
    if (this.#caller) await request({ type: "stop", caller: this.#caller });
    this.#ending.abort();
  }

  /** @param {any[]} events */
  #take(events) {
    for (const { type, caller, index = 0, status, problem, passed } of events) {
      if (type === "caller") this.#caller = caller;
      if (type === "step") this.steps[index] = status;
      if (type === "done") this.status = passed ? "passed" : "failed";
      this.problem ||= problem ?? "";
    }
    render();
  }
}
