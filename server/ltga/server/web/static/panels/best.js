import { fill } from "../dom.js";
import { count, hasSeveralObjectives, isLive } from "../format.js";
import { card, empty, note, pairs } from "../parts.js";

export function bestPanel() {
  const panel = card("Best values");

  function update(run) {
    if (!run.values.length)
      return fill(
        panel.content,
        empty("", isLive(run) ? "There is no solution yet." : "The run found no solution."),
      );
    fill(
      panel.content,
      hasSeveralObjectives(run) && note(`Of the trial that is best in ${run.objectives[0][0]}.`),
      pairs("Best values", run.values),
      run.value_count > run.values.length &&
        note(
          `The first ${count(run.values.length)} of ${count(run.value_count)}. The download has all.`,
        ),
    );
  }

  return { ...panel, update };
}
