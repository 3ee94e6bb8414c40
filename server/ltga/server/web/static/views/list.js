// The runs, the newest first, with a search and a choice of those to compare.

import { parameter, setParameters } from "../address.js";
import { fill, h } from "../dom.js";
import { best, count, duration, nameOf, NONE } from "../format.js";
import { badge, button, clip, empty, failure, scrolling, time } from "../parts.js";
import { watch } from "../watch.js";
import { MOST_COMPARED } from "./compare.js";

const TYPING_PAUSE = 150; // milliseconds
const picked = new Set(); // It outlasts the view, for the way back from a comparison.

export function listView(main, signal, session) {
  const content = h("div.content", null, empty("", "Loading…")),
    actions = h("div.buttons");
  const search = h("input.search", {
    type: "search",
    value: parameter("search"),
    placeholder: "Search runs",
    "aria-label": "Search runs",
    "aria-keyshortcuts": "/",
    maxlength: 200,
  });
  const newerPages = [];
  let listed, typing;

  const path = () =>
    `runs?${new URLSearchParams({ search: parameter("search"), page: parameter("page") })}`;
  const watcher = watch(signal, path, {
    always: true,
    show,
    fail: (error) => fill(content, failure("The runs cannot be listed", error)),
  });

  function turnTo(page) {
    setParameters({ page });
    watcher.reload();
  }

  function pick(id, isPicked) {
    picked[isPicked ? "add" : "delete"](id);
    show(listed);
  }

  function clear() {
    picked.clear();
    show(listed);
  }

  function turnToOlder() {
    newerPages.push(parameter("page"));
    turnTo(listed.next);
  }

  function show(answer) {
    const { runs, next } = (listed = answer),
      page = parameter("page");
    const compare = () => (location.hash = `#/compare/${[...picked].join("/")}`);
    const label = picked.size ? `Compare ${picked.size}` : "Compare";
    const hint = `Tick 2 to ${MOST_COMPARED} runs to overlay them`;
    fill(
      actions,
      picked.size > 0 && button("Clear", clear, { class: "quiet" }),
      button(label, compare, {
        usable: picked.size > 1,
        class: picked.size > 1 && "primary",
        "data-key": "compare",
        title: hint,
      }),
    );
    const newer = button("Newer", () => turnTo(newerPages.pop() ?? ""), { usable: Boolean(page) });
    const older = button("Older", turnToOlder, { usable: Boolean(next) });
    fill(
      content,
      runs.length
        ? scrolling(
            "Runs",
            runTable(runs, session, (run) => pickBox(run, pick)),
          )
        : nothing(session),
      Boolean(page || next) &&
        h("nav.pager", { "aria-label": "Pages of runs" }, h("span"), newer, older),
    );
  }

  search.oninput = () => {
    clearTimeout(typing);
    newerPages.length = 0;
    typing = setTimeout(() => {
      if (signal.aborted) return;
      setParameters({ search: search.value });
      turnTo("");
    }, TYPING_PAUSE);
  };
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "/" || event.target === search) return;
      event.preventDefault();
      search.focus();
    },
    { signal },
  );

  document.title = "Runs · ltga";
  main.append(
    h("div.heading", null, h("h1", null, "Runs"), h("div.buttons", null, search, actions)),
    h("section.card", null, content),
  );
}

function pickBox(run, pick) {
  return h("input", {
    type: "checkbox",
    checked: picked.has(run.id),
    disabled: !picked.has(run.id) && picked.size >= MOST_COMPARED,
    "aria-label": `Compare ${nameOf(run)}`,
    onchange: (event) => pick(run.id, event.target.checked),
  });
}

function runTable(runs, session, mark) {
  const hasOwners = runs.some((run) => run.owner);
  const columns = [
    [".pick", h("span.unseen", null, "Compare"), mark],
    [
      "",
      "Name",
      (run) => [
        h("a", { href: `#/runs/${run.id}` }, clip(nameOf(run))),
        h("small.narrow-only", null, clip([run.owner, run.problem].filter(Boolean).join(" · "))),
      ],
    ],
    hasOwners && [".wide-only", "Owner", (run) => clip(run.owner || NONE)],
    [".wide-only", "Problem", (run) => clip(run.problem)],
    ["", "State", (run) => badge(run.state)],
    [".number.strong", "Best", best],
    [".number.wide-only", "Evaluations", (run) => count(run.evaluations)],
    [".number.wide-only", "Time", (run) => duration(run.seconds)],
    [".number.wide-only.faint", session.address ? "Created" : "Written", (run) => time(run.time)],
  ].filter(Boolean);
  const row = (run) =>
    h(
      "tr",
      { "data-key": run.id },
      columns.map(([classes, , read]) => h(`td${classes}`, null, read(run))),
    );
  const head = h(
    "tr",
    null,
    columns.map(([classes, label]) => h(`th${classes}`, { scope: "col" }, label)),
  );
  return h("table.runs", null, h("thead", null, head), h("tbody", null, runs.map(row)));
}

function nothing(session) {
  if (parameter("search"))
    return empty(
      "No run matches",
      "Each word must be in a run’s name, owner, problem, state or id.",
    );
  if (parameter("page")) return empty("There are no older runs");
  const command = `ltga submit trap -p n=100 --name first --server ${session.address}`;
  return empty(
    "No runs yet",
    "They appear here as soon as they are submitted.",
    h("code", null, command),
  );
}
