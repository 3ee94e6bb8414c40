import { parameter, setter } from "../address.js";
import { download } from "../api.js";
import { chart } from "../chart.js";
import { fill, h } from "../dom.js";
import { hasSeveralObjectives, isLive } from "../format.js";
import { button, card, choice, empty, note } from "../parts.js";
import { frontChart, parallelChart } from "./front-chart.js";

export function frontPanel(page) {
  const pair = chart(page.signal),
    all = chart(page.signal);
  const panel = card("Pareto front", { lasting: h("div.charts", null, pair.element, all.element) });
  let front;

  function show(answer = front) {
    front = answer;
    const { objectives } = page.run,
      isDrawn = front.points.length > 0,
      hasMany = objectives.length > 2;
    const place = (name, usual) => (objectives[parameter(name)] ? Number(parameter(name)) : usual);
    const [x, y] = [place("x", 0), place("y", 1)];
    const chooser = (name, label, chosen) =>
      h(
        "label",
        null,
        name,
        choice(
          label,
          objectives.map(([text], at) => [at, text]),
          chosen,
          setter(name, show),
        ),
      );
    fill(
      panel.controls,
      isDrawn &&
        hasMany && [chooser("x", "Horizontal objective", x), chooser("y", "Vertical objective", y)],
      isDrawn && button("Download front", () => download(page.id, "front")),
    );
    pair.draw(
      isDrawn ? () => frontChart([{ ...front, series: "accent" }], objectives, x, y) : null,
    );
    all.draw(isDrawn && hasMany ? () => parallelChart(front, objectives) : null);
    const caption = "No trial beats a coloured point in every objective.";
    fill(
      panel.content,
      isDrawn
        ? note(
            caption,
            hasMany && " Among the lines, each is one of those points, and higher is better.",
          )
        : empty(isLive(page.run) ? "No front yet" : "No front", "It holds only feasible trials."),
    );
  }

  page.load(() => "front", panel, show, hasSeveralObjectives);
  return { ...panel, update: (run) => (panel.element.hidden = !hasSeveralObjectives(run)) };
}
