// One run, live.

import { runPath } from "../api.js";
import { fill, h } from "../dom.js";
import { isLive, nameOf } from "../format.js";
import { bestPanel } from "../panels/best.js";
import { convergencePanel } from "../panels/convergence.js";
import { errorsPanel } from "../panels/errors.js";
import { evaluatorsPanel } from "../panels/evaluators.js";
import { frontPanel } from "../panels/front.js";
import { heading } from "../panels/heading.js";
import { importancePanel } from "../panels/importance.js";
import { settingsPanel } from "../panels/settings.js";
import { structurePanels } from "../panels/structure.js";
import { trialsPanel } from "../panels/trials.js";
import { empty, failure } from "../parts.js";
import { watch } from "../watch.js";

export function runView(main, signal, id, session) {
  const top = h("div.stack", null, empty("", "Loading…")),
    body = h("div.stack", { hidden: true });
  const watchers = [];
  let stamp;

  /** What panels are made from. `load` keeps a part of the run fresh, and reports in `card` if it cannot. */
  const page = {
    id,
    signal,
    run: null,
    load(part, card, show, isWanted = () => true) {
      const fail = (error) => fill(card.content, failure("This cannot be read", error));
      const watcher = watch(signal, () => runPath(id, part()), { show, fail });
      watchers.push([watcher, isWanted]);
      return watcher;
    },
  };
  const rows = [
    [frontPanel(page)],
    [convergencePanel(page), bestPanel(page)],
    [importancePanel(page), errorsPanel(page), evaluatorsPanel(page)],
    [trialsPanel(page)],
    structurePanels(page),
    [settingsPanel(page)],
  ];

  function show(run) {
    const hasNewState = run.state !== page.run?.state;
    page.run = run;
    document.title = `${nameOf(run)} · ${run.state} · ltga`;
    fill(top, heading(run, session, overview.reload));
    body.hidden = run.state === "unreadable";
    for (const panel of rows.flat()) panel.update?.(run);
    const before = stamp;
    stamp = JSON.stringify([run.state, run.evaluations, run.seconds]);
    if (body.hidden || !(isLive(run) || stamp !== before)) return;
    for (const [watcher] of watchers.filter(([, isWanted]) => isWanted(run))) {
      if (hasNewState) watcher.reload();
      else watcher.invalidate();
    }
  }

  function fail(error) {
    [body.hidden, stamp] = [true, null];
    const title = error.status === 404 ? "This run is not here" : "This run cannot be read";
    fill(top, failure(title, error), h("p.empty", null, h("a", { href: "#/" }, "See all runs")));
  }

  const overview = watch(signal, () => runPath(id), { always: true, show, fail });
  body.append(
    ...rows.map((row) =>
      h(
        "div.cards",
        null,
        row.map((panel) => panel.element),
      ),
    ),
  );
  main.append(top, body);
}
