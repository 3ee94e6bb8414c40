import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { card, empty, scrolling } from "../parts.js";

export function errorsPanel(page) {
  const panel = card("Latest errors");

  function show({ errors }) {
    const failed = page.run.failed_evaluations;
    const none = failed
      ? `${counted(failed, "evaluation")} gave no fitness, and no cause is logged.`
      : "No evaluation has failed.";
    const row = ({ text, count, id }) =>
      h(
        "li",
        null,
        h("code.bad", null, text),
        h(
          "small.faint",
          null,
          count > 1 ? `${counted(count, "time")}, last in trial ${id}` : `In trial ${id}`,
        ),
      );
    fill(
      panel.content,
      errors.length
        ? scrolling("Latest errors", h("ul.rows", null, errors.map(row)), { short: true })
        : empty("", none),
    );
  }

  page.load(() => "errors", panel, show);
  return panel;
}
