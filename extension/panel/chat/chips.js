// The chips above the composer, and a look at what is in one.
import { button, h, idOf, keyed, show } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { render } from "../model.js";
import { attachmentLabel, contentParts } from "./content.js";

/** @import { Chip } from "./tray.js" */

/** @type {Record<string, string>} */
const TAKEN_LATER = {
  page: "The page’s readable text is read once, when you send. That allows nothing else.",
  live: "While the tab is lent, each question comes with the page as it is then. Removing this pauses the lease.",
};

/** @param {Chip} chip */
const lookOf = ({ key, taking, attachment }) => `${key} ${Boolean(taking)} ${attachment.title} ${attachment.url}`;

/** @param {Chip} chip */
function labelOf({ taking, attachment }) {
  if (!taking) return attachmentLabel(attachment);
  const words = attachment.kind === "element" ? "Click an element in the page…" : "Reading…";
  return [h("span", { class: "spinning" }, icon("arc")), h("span", { class: "name clipped", role: "status" }, words)];
}

/** @param {() => void} onRemoved */
export function chipsPart(onRemoved) {
  let previewed = "";
  let drawnPreview = "";

  /** @param {Chip} chip */
  function chipPart(chip) {
    let drawn = "";
    const label = button("", () => {
      previewed = previewed === chip.key ? "" : chip.key;
      render();
    });
    const remove = iconButton("Remove", "cross", () => {
      chip.remove();
      onRemoved();
    });
    remove.setAttribute("aria-describedby", idOf(label));
    const element = h("li", { class: "chip" }, label, remove);
    return {
      element,
      /** @param {Chip} next */
      update(next) {
        chip = next;
        label.ariaExpanded = `${previewed === chip.key}`;
        if (drawn === lookOf(chip)) return;
        drawn = lookOf(chip);
        element.dataset.chip = chip.attachment.kind;
        element.ariaBusy = `${Boolean(chip.taking)}`;
        label.replaceChildren(...labelOf(chip));
      },
    };
  }

  const list = h("ul", { class: "chips", "aria-label": "Sent with your message" });
  const draw = keyed(list, (/** @type {Chip} */ { key }) => key, chipPart);
  const preview = h("div", { class: "preview content stack", "data-preview": "" });

  return {
    elements: [preview, list],
    /** @param {Chip[]} chips */
    update(chips) {
      const chip = chips.find(({ key }) => key === previewed);
      previewed = chip?.key ?? "";
      const hasGrown = chips.length > list.childElementCount;
      draw(chips);
      show(list, chips.length);
      if (hasGrown) list.scrollTop = list.scrollHeight;
      show(preview, chip);
      const look = chip ? lookOf(chip) : "";
      if (look === drawnPreview) return;
      drawnPreview = look;
      preview.replaceChildren(...contentParts(chip?.attachment ?? {}));
      const later = TAKEN_LATER[chip?.attachment.kind ?? ""];
      if (later) preview.append(h("p", { class: "hint" }, later));
    },
  };
}
