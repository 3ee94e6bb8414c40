import { fill, h } from "../dom.js";
import { isLive } from "../format.js";
import { card, clip, empty, note, scrolling } from "../parts.js";

export function importancePanel(page) {
  const panel = card("Importance");

  function show({ shares }) {
    if (!shares.length) {
      const when = isLive(page.run) ? "Not known yet" : "Not known";
      return fill(
        panel.content,
        empty(
          when,
          "It is estimated for a Python or remote function, from ten more answers than there are variables.",
        ),
      );
    }
    const row = ([name, share]) =>
      h(
        "li",
        null,
        clip(name),
        h("progress", { value: share / shares[0][1], "aria-hidden": "true" }),
        h("span.number.faint", null, percent(share)),
      );
    fill(
      panel.content,
      note("Each variable’s share of the changes in fitness."),
      scrolling("Importance", h("ul.shares", null, shares.map(row)), { short: true }),
    );
  }

  page.load(() => "importance", panel, show);
  return panel;
}

const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
