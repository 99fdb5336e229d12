// The Chat view: the panel's own chat or, if the server names one, a team's page in its place.
import { chatScreen } from "../chat/screen.js";
import { h } from "../dom.js";
import { framedScreen } from "../frame/screen.js";
import { model } from "../model.js";
import { originOf } from "../text.js";

/** @param {() => void} openSettings */
export function chatView(openSettings) {
  const own = chatScreen(openSettings);
  /** @type {ReturnType<typeof framedScreen> | undefined} */
  let framed;
  let frameUrl = "";
  const element = h("div", { class: "screen" }, own.element);

  return {
    name: "Chat",
    fills: true,
    element,
    inlineCaller: own.inlineCaller,
    take: own.take,
    /**
     * @param {import("../../protocol.js").State} state
     * @param {boolean} visible
     */
    update(state, visible) {
      // A framed page outlasts a lost connection, so that what was typed in it does.
      const wanted = model.snapshot.state ? (state.chat?.frameUrl ?? "") : frameUrl;
      if (wanted !== frameUrl) {
        frameUrl = wanted;
        framed?.close();
        framed = originOf(frameUrl) ? framedScreen(frameUrl) : undefined;
        element.replaceChildren((framed ?? own).element);
      }
      own.update(state, visible && !framed);
      framed?.update(state);
    },
  };
}
