import { fill, h } from "../dom.js";
import { count, duration } from "../format.js";
import { badge, card, clip, empty, note, scrolling } from "../parts.js";

export function evaluatorsPanel() {
  const panel = card("Evaluators");

  function update({ evaluators, evaluator_count: total }) {
    panel.element.hidden = !evaluators;
    if (!evaluators) return;
    if (!evaluators.length)
      return fill(
        panel.content,
        empty("None is connected", "The run goes on when one joins its pool."),
      );
    const working = evaluators.filter((one) => one.busy_seconds != null).length;
    fill(
      panel.content,
      note(
        total > evaluators.length
          ? `The first ${evaluators.length} of ${count(total)}.`
          : `${working} of ${total} at work on this run.`,
      ),
      scrolling("Evaluators", h("ul.rows", null, evaluators.map(row)), { short: true }),
    );
  }

  return { ...panel, update };
}

function row({ name, origin, program, answered, busy_seconds: busy }) {
  const facts = [
    name && origin,
    program,
    `${count(answered)} answered`,
    busy >= 1 && `${duration(busy)} on this batch`,
  ];
  return h(
    "li",
    null,
    h(
      "div.line",
      null,
      h("span.strong", null, clip(name || origin)),
      badge(busy == null ? "idle" : "working"),
    ),
    h(
      "small.facts",
      null,
      facts.filter(Boolean).map((fact) => h("bdi", null, fact)),
    ),
  );
}
