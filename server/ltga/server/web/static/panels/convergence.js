import { parameter, setter } from "../address.js";
import { chart } from "../chart.js";
import { fill } from "../dom.js";
import { count, isLive } from "../format.js";
import { card, choice, empty, note } from "../parts.js";
import { convergenceChart, scaleControls } from "./convergence-chart.js";

export function convergencePanel(page) {
  const figure = chart(page.signal),
    panel = card("Convergence", { double: true, lasting: figure.element });
  let curves;

  function show(given = curves) {
    curves = given;
    const place = curves[parameter("curve")] ? Number(parameter("curve")) : 0;
    const curve = { ...curves[place], series: "accent", label: "Best so far" },
      isDrawn = curve.values.length > 0;
    fill(
      panel.controls,
      isDrawn && scaleControls([curve], show),
      curves.length > 1 &&
        choice(
          "Measure",
          curves.map(({ name }, at) => [at, name]),
          place,
          setter("curve", show),
        ),
    );
    figure.draw(isDrawn ? () => convergenceChart([curve]) : null);
    fill(panel.content, isDrawn ? caption(curve) : nothing(page.run));
  }

  page.load(
    () => "curves",
    panel,
    (answer) => show(answer.curves),
  );
  return panel;
}

function caption({ dots }) {
  if (!dots?.of) return null;
  const which =
    dots.values.length < dots.of
      ? `${count(dots.values.length)} of the ${count(dots.of)} feasible trials`
      : "the feasible trials";
  return note(
    `The line is the best so far, and the dots are ${which}. Very poor ones may lie outside.`,
  );
}

function nothing(run) {
  if (run.violation > 0)
    return empty(
      "No feasible solution",
      isLive(run) ? "The curve begins with the first." : "Every candidate broke a constraint.",
    );
  return isLive(run)
    ? empty("No result yet", "The curve begins with the first answer.")
    : empty("No result", "No evaluation gave a fitness.");
}
