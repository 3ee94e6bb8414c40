import { fill } from "../dom.js";
import { card, pairs } from "../parts.js";

export function settingsPanel() {
  const panel = card("Settings");
  panel.element.classList.add("brief");

  function update(run) {
    panel.element.hidden = !run.settings.length;
    fill(panel.content, pairs("Settings", run.settings));
  }

  return { ...panel, update };
}
