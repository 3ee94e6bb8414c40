// A Pareto front: in two of its objectives, or in all of them as parallel coordinates.

import { axis, plain } from "../chart.js";
import { cell, counted, number } from "../format.js";
import { color } from "../theme.js";

const titled = ([name, direction]) => `${name} (${direction})`;

function described({ id, fitness, values }, objectives, { names, label }) {
  const measures = objectives.map(([name], at) => `<b>${plain(name)} ${number(fitness[at])}</b>`);
  const given = values.flatMap((value, at) =>
    value == null ? [] : `${plain(names[at])}: ${plain(cell(value))}`,
  );
  return [`${label ? `${plain(label)}, trial` : "Trial"} ${id}`, ...measures, ...given].join(
    "<br>",
  );
}

/** Each front is as the server gives it, with the name of a colour in `series`, and perhaps a `label`. */
export function frontChart(fronts, objectives, x, y) {
  const isWhole = objectives.length === 2;
  const traces = fronts.flatMap(({ points, others, series, names, label }) => [
    others && {
      x: others[x],
      y: others[y],
      mode: "markers",
      marker: { size: 5, color: color("faint"), opacity: 0.35 },
      hoverinfo: "skip",
    },
    {
      x: points.map((point) => point.fitness[x]),
      y: points.map((point) => point.fitness[y]),
      // The points come best in the first objective first, so these steps bound what they dominate.
      mode: isWhole ? "lines+markers" : "markers",
      line: { shape: x === 0 ? "hv" : "vh", width: 1.5, color: color(series) },
      marker: { size: 8, color: color(series), line: { width: 1, color: color("card") } },
      hoverinfo: "text",
      hovertext: points.map((point) => described(point, objectives, { names, label })),
    },
  ]);
  const all = fronts.flatMap((front) => front.points);
  const along = (at) =>
    axis(titled(objectives[at]), {
      range: around(
        all.map((point) => point.fitness[at]),
        objectives[at][1],
      ),
    });
  return {
    label: `${counted(all.length, "point")} of ${objectives[y][0]} against ${objectives[x][0]}`,
    traces: traces.filter(Boolean),
    layout: { height: 360, xaxis: along(x), yaxis: along(y), uirevision: `${x} ${y}` },
  };
}

/** The front fills the chart, with some room on its worse side for the trials that it beats. */
function around(values, direction) {
  const low = Math.min(...values),
    high = Math.max(...values);
  const [below, above] = direction === "maximize" ? [0.3, 0.06] : [0.06, 0.3];
  return high > low ? [low - below * (high - low), high + above * (high - low)] : undefined;
}

/** Each objective has an upright axis with its best at the top, and each point is a line across. */
export function parallelChart({ points, names }, objectives) {
  const ends = objectives.map(([, direction], at) => {
    const values = points.map((point) => point.fitness[at]),
      rising = [Math.min(...values), Math.max(...values)];
    return direction === "maximize" ? rising : rising.reverse();
  });
  const height = (value, [worst, best]) =>
    best === worst ? 0.5 : (value - worst) / (best - worst);
  const places = objectives.map((_, at) => at);
  const across = (read) =>
    points.flatMap((point) => [...places.map((at) => read(point, at)), null]);
  const trace = {
    x: across((_, at) => at),
    y: across((point, at) => height(point.fitness[at], ends[at])),
    mode: "lines+markers",
    line: { width: 1, color: color("accent") },
    marker: { size: 5 },
    opacity: Math.max(0.25, Math.min(0.9, 4 / Math.sqrt(points.length))),
    hoverinfo: "text",
    hovertext: across((point) => described(point, objectives, { names })),
  };
  const mark = (x, y, value) => ({
    x,
    y,
    text: number(value, 3),
    showarrow: false,
    yshift: y ? 14 : -14,
    font: { color: color("ink") },
  });
  return {
    label: `${counted(points.length, "point")} in ${objectives.length} objectives, as parallel coordinates`,
    traces: [trace],
    layout: {
      height: 360,
      dragmode: false,
      xaxis: axis("", {
        tickvals: places,
        ticktext: objectives.map(([name]) => plain(name, 14)),
        range: [-0.3, places.length - 0.7],
        gridcolor: color("edge"),
      }),
      yaxis: { visible: false, range: [-0.1, 1.1] },
      annotations: ends.flatMap(([worst, best], at) => [mark(at, 0, worst), mark(at, 1, best)]),
    },
  };
}
