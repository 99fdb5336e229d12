// The limit on a page that is read whole.
import { Refusal } from "../../cdp/page/ids.js";

const MOST_ELEMENTS = 500_000;

/** Refuses at once a page whose walk would only time out. */
export function refuseIfHuge() {
  if (document.getElementsByTagName("*").length <= MOST_ELEMENTS) return;
  throw new Refusal("too_large", "a page of over 500,000 elements isn't read whole. Read the viewport, or give a target.");
}
