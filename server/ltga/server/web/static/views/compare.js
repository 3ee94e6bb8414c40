// Several runs, overlaid.

import { address, parameter, setter } from "../address.js";
import { runPath } from "../api.js";
import { chart } from "../chart.js";
import { fill, h } from "../dom.js";
import { best, count, duration, hasSeveralObjectives, isLive, nameOf } from "../format.js";
import { convergenceChart, scaleControls } from "../panels/convergence-chart.js";
import { frontChart } from "../panels/front-chart.js";
import { badge, card, choice, clip, empty, note, scrolling, sentence } from "../parts.js";
import { watch } from "../watch.js";

export const MOST_COMPARED = 8;

export function compareView(main, signal) {
  const ids = [...new Set(address().parts.slice(1))].filter(Boolean).slice(0, MOST_COMPARED);
  const lines = chart(signal),
    points = chart(signal);
  const convergence = card("Convergence", { lasting: lines.element });
  const fronts = card("Pareto fronts", { lasting: points.element }),
    legend = card("Runs");
  const members = ids.map((id, place) => follow(signal, { id, series: `series-${place}` }, show));

  function show() {
    const having = members.filter((member) => member.curves?.some(isDrawn));
    const shared = sharedMeasures(having);
    const measure = shared.includes(parameter("curve")) ? parameter("curve") : shared[0];
    const curves = having.map(({ run, curves, series }) => {
      const curve = curves.find((each) => (measure ? each.name === measure : !each.reference));
      return { ...curve, series, label: nameOf(run), dots: null };
    });
    const measures = shared.map((name) => [name, name]);
    fill(
      convergence.controls,
      curves.length > 0 && scaleControls(curves, show),
      shared.length > 1 && choice("Measure", measures, measure, setter("curve", show)),
    );
    lines.draw(curves.length ? () => convergenceChart(curves, { height: 400 }) : null);
    const goals = new Set(curves.map((curve) => `${curve.name} ${curve.maximize}`));
    const isLoading = members.some((member) => !member.curves && !member.error);
    fill(
      convergence.content,
      !curves.length &&
        (isLoading
          ? empty("", "Loading…")
          : empty("Nothing to draw", "None of these runs has a feasible result.")),
      goals.size > 1 && note("These runs differ in what they measure, or in its direction."),
    );
    showFronts();
    fill(legend.content, scrolling("Runs", table(members)));
  }

  function showFronts() {
    const having = members.filter((member) => member.front?.points.length);
    const alike = having.filter(
      ({ run }) => String(run.objectives) === String(having[0].run.objectives),
    );
    const each = alike.map(({ run, front, series }) => ({
      ...front,
      others: null,
      series,
      label: nameOf(run),
    }));
    fronts.element.hidden = !each.length;
    points.draw(each.length ? () => frontChart(each, alike[0].run.objectives, 0, 1) : null);
    fill(
      fronts.content,
      alike.length < having.length &&
        note("Runs with other objectives than the first are left out."),
    );
  }

  document.title = "Comparison · ltga";
  main.append(
    h(
      "div",
      null,
      h("h1", null, "Comparison"),
      h("p.facts", null, h("a", { href: "#/" }, "All runs")),
    ),
    convergence.element,
    fronts.element,
    legend.element,
  );
  show();
}

const isDrawn = (curve) => curve.values.length > 0;

/** Those that all the runs have. Hypervolumes from different references cannot be compared. */
function sharedMeasures(members) {
  const areAlike = (a, b) => a.name === b.name && String(a.reference) === String(b.reference);
  const isShared = (curve) =>
    members.every(({ curves }) => curves.some((other) => areAlike(curve, other)));
  return (members[0]?.curves ?? []).filter(isShared).map((curve) => curve.name);
}

/** Keeps the member's `run`, `curves`, `front` and `error` up to date. */
function follow(signal, member, changed) {
  const take = (news) => {
    Object.assign(member, news);
    changed();
  };
  const fail = (error) => take({ error });
  const part = (name, read) =>
    watch(signal, () => runPath(member.id, name), { fail, show: (got) => take(read(got)) });
  const curves = part("curves", (got) => ({ curves: got.curves, error: null }));
  const front = part("front", (got) => ({ front: got }));

  function show(run) {
    const hasMoved =
      member.error ||
      isLive(run) ||
      run.state !== member.run?.state ||
      run.evaluations !== member.run.evaluations;
    if (hasMoved) curves.invalidate();
    if (hasMoved && hasSeveralObjectives(run)) front.invalidate();
    take({ run });
  }

  watch(signal, () => runPath(member.id), { always: true, show, fail });
  return member;
}

function table(members) {
  const row = ({ id, run, error, series }) =>
    h(
      "tr",
      null,
      h("td.pick", null, h("span.swatch", { style: `background: var(--${series})` })),
      h("td", null, h("a", { href: `#/runs/${id}` }, clip(run ? nameOf(run) : id))),
      error || !run
        ? h("td.bad", { colspan: 4 }, error && clip(sentence(error.message)))
        : [
            h("td", null, badge(run.state)),
            h("td.number.strong", null, best(run)),
            h("td.number.wide-only", null, count(run.evaluations)),
            h("td.number.wide-only", null, duration(run.seconds)),
          ],
    );
  const head = [
    ["", h("span.unseen", null, "Colour")],
    ["", "Name"],
    ["", "State"],
    [".number", "Best"],
    [".number.wide-only", "Evaluations"],
    [".number.wide-only", "Time"],
  ];
  const labels = head.map(([classes, label]) => h(`th${classes}`, { scope: "col" }, label));
  return h(
    "table.runs",
    null,
    h("thead", null, h("tr", null, labels)),
    h("tbody", null, members.map(row)),
  );
}
