// The best so far against evaluations or time, of one run or of several.

import { parameter, setter } from "../address.js";
import { axis, plain } from "../chart.js";
import { count, number } from "../format.js";
import { checkbox, choice } from "../parts.js";
import { color } from "../theme.js";

const SHOWN_SHARE = 0.75; // of the trials, so that a few very bad ones do not flatten the rest
const MARGIN = 0.06;

const haveTimes = (curves) => curves.every((curve) => curve.seconds);
const arePositive = (curves) => curves.every((curve) => curve.values.every((value) => value > 0));

function scales(curves) {
  return {
    against: parameter("against") === "seconds" && haveTimes(curves) ? "seconds" : "evaluations",
    logX: Boolean(parameter("logx")),
    logY: Boolean(parameter("logy")) && arePositive(curves),
  };
}

export function scaleControls(curves, changed) {
  const { against, logX, logY } = scales(curves);
  return [
    checkbox("Log x", logX, setter("logx", changed)),
    arePositive(curves) && checkbox("Log y", logY, setter("logy", changed)),
    haveTimes(curves) &&
      choice(
        "Horizontal axis",
        [
          ["evaluations", "Evaluations"],
          ["seconds", "Seconds"],
        ],
        against,
        setter("against", changed),
      ),
  ];
}

/** Each curve is as the server gives it, with the name of a colour in `series`, and a `label`. */
export function convergenceChart(curves, layout) {
  const { against, logX, logY } = scales(curves);
  const [first] = curves,
    name = curves.every((curve) => curve.name === first.name) ? first.name : "best";
  const range = first.dots?.values.length ? bulk(first, logY) : undefined;
  return {
    label: `${name} against ${against}. ${curves.map((curve) => `${curve.label}: ${number(curve.values.at(-1))}`).join("; ")}`,
    traces: curves
      .flatMap((curve) => [
        curve.dots && dots(curve, against),
        line(curve, against),
        end(curve, against),
      ])
      .filter(Boolean),
    layout: {
      xaxis: axis(
        against,
        logX ? { type: "log", dtick: 1 } : { type: "linear", rangemode: "nonnegative" },
      ),
      yaxis: axis(name, { type: logY ? "log" : "linear", range }),
      uirevision: `${name} ${against} ${logX} ${logY}`,
      ...layout,
    },
  };
}

function line(curve, against) {
  return {
    x: curve[against],
    y: curve.values,
    mode: "lines",
    line: { shape: "hv", width: 2.5, color: color(curve.series) },
    hoverinfo: "text",
    hovertext: curve.values.map(
      (value, at) =>
        `${plain(curve.label)}<br><b>${number(value, 10)}</b> after ${count(curve.evaluations[at])} evaluations`,
    ),
  };
}

function end(curve, against) {
  const marker = { size: 8, color: color(curve.series) };
  return {
    x: curve[against].slice(-1),
    y: curve.values.slice(-1),
    mode: "markers",
    marker,
    hoverinfo: "skip",
  };
}

function dots({ dots }, against) {
  return {
    x: dots[against],
    y: dots.values,
    mode: "markers",
    marker: { size: 5, color: color("faint"), opacity: 0.4 },
    hoverinfo: "text",
    hovertext: dots.values.map(
      (value, at) => `Trial ${dots.ids[at]}<br><b>${number(value, 10)}</b>`,
    ),
  };
}

/** From the best to where most trials lie, or else nothing, which leaves it to Plotly. */
function bulk({ dots, values, maximize }, isLog) {
  const scaled = (list) => (isLog ? list.filter((value) => value > 0).map(Math.log10) : list);
  const bestFirst = scaled(dots.values).toSorted((a, b) => (maximize ? b - a : a - b));
  const best = [...scaled(values.slice(-1)), ...bestFirst.slice(0, 1)];
  const usual = bestFirst[Math.floor(SHOWN_SHARE * bestFirst.length)],
    far = usual + (usual - best[0]);
  if (usual === best[0] || !(maximize ? bestFirst.at(-1) < far : bestFirst.at(-1) > far))
    return undefined;
  const low = Math.min(...best, far),
    high = Math.max(...best, far);
  return [low - MARGIN * (high - low), high + MARGIN * (high - low)];
}
