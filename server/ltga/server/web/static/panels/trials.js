// The table of trials. The server sorts and pages it, so that a million cost the browser nothing.

import { parameter, setParameters } from "../address.js";
import { download } from "../api.js";
import { fill, h } from "../dom.js";
import { cell, count, hasSeveralObjectives, isLive } from "../format.js";
import { button, card, choice, clip, empty, note, scrolling } from "../parts.js";

const TONES = { id: "faint", fitness: "strong", duration: "faint", error: "bad" };

export function trialsPanel(page) {
  const panel = card("Trials");
  const query = () =>
    new URLSearchParams(
      ["which", "sort", "descending", "page"].map((name) => [name, parameter(name)]),
    );
  const watcher = page.load(() => `trials?${query()}`, panel, show);

  function change(parameters) {
    setParameters({ page: "", ...parameters });
    watcher.reload();
  }

  function show(table) {
    const { run } = page,
      which = parameter("which") || "all";
    const kinds = [
      ["all", "All"],
      hasSeveralObjectives(run) && ["front", "The front"],
      ["failed", "Failed"],
    ].filter(Boolean);
    const hasAny = table.are_trials || table.total > 0;
    fill(
      panel.controls,
      (table.are_trials || which !== "all") &&
        choice("Trials shown", kinds, which, (which) => change({ which, sort: "" })),
      hasAny && button("Download CSV", () => download(page.id, which)),
    );
    if (!table.total)
      return fill(
        panel.content,
        empty(
          "",
          hasAny
            ? "There are none of this kind."
            : isLive(run)
              ? "There are no trials yet."
              : "There are no trials.",
        ),
      );
    const sortBy = (sort) =>
      change({ sort, descending: sort === table.sort && !table.descending ? 1 : "" });
    const remarks = [
      !table.are_trials && "This run logs no trials, so these are the best solutions it has kept.",
      table.has_more_variables && "Only the first variables are shown; the download has all.",
    ].filter(Boolean);
    fill(
      panel.content,
      remarks.length > 0 && note(remarks.join(" ")),
      scrolling("Trials", grid(table, sortBy)),
      pager(table, (page) => change({ page })),
    );
  }

  return panel;
}

function grid({ columns, rows, sort, descending }, sortBy) {
  const classes = columns.map(({ key }) => TONES[key.split(".")[0]]);
  const head = columns.map(({ key, label }, at) =>
    h(
      "th",
      {
        scope: "col",
        "data-key": key,
        "aria-sort": key === sort && (descending ? "descending" : "ascending"),
      },
      h("button", { type: "button", onclick: () => sortBy(key) }, clip(label)),
    ),
  );
  const shown = (value, at) =>
    typeof value === "string"
      ? clip(value)
      : value != null && cell(value, columns[at].key === "duration" ? 3 : 6);
  const line = (row) =>
    h(
      "tr",
      null,
      row.map((value, at) =>
        h(
          "td",
          { class: classes[at], title: typeof value === "number" && value },
          shown(value, at),
        ),
      ),
    );
  return h(
    "table.trials",
    null,
    h("thead", null, h("tr", null, head)),
    h("tbody", null, rows.map(line)),
  );
}

function pager({ page, page_size: size, total, rows }, turnTo) {
  const last = Math.ceil(total / size) - 1;
  const turn = (text, to, more) =>
    button(text, () => turnTo(to), { usable: to !== page && to >= 0 && to <= last, ...more });
  return h(
    "nav.pager",
    { "aria-label": "Pages of trials" },
    h(
      "span",
      null,
      `${count(page * size + 1)}–${count(page * size + rows.length)} of ${count(total)}`,
    ),
    last > 0 && [
      turn("First", 0, { class: "wide-only" }),
      turn("Previous", page - 1),
      turn("Next", page + 1),
      turn("Last", last, { class: "wide-only" }),
    ],
  );
}
