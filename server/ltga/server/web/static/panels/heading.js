// The top of a run's page: what it is, how it stands, and what can be done with it.

import { h } from "../dom.js";
import {
  count,
  duration,
  hasSeveralObjectives,
  isLive,
  nameOf,
  number,
  stopReason,
} from "../format.js";
import { badge, button, sentence, time } from "../parts.js";
import { askToCancel, askToContinue } from "./actions.js";

const INTERRUPTED =
  "No process is writing this checkpoint, and it does not say how its run ended. Run the program again to go on.";

export function heading(run, session, changed) {
  const facts = [
    !session.only_run && h("a", { href: "#/" }, "All runs"),
    run.owner && h("bdi", null, run.owner),
    run.problem && h("bdi", null, run.problem),
    session.address && run.name && h("code", null, run.id),
    run.time && h("span", null, session.address ? "created " : "written ", time(run.time)),
    stopReason(run) && h("span", null, stopReason(run)),
  ];
  const action = isLive(run)
    ? button("Cancel run", () => askToCancel(run, changed), { "data-key": "action" })
    : button("Continue", () => askToContinue(run, changed), {
        "data-key": "action",
        class: "primary",
      });
  const title = h("div.title", null, h("h1", null, h("bdi", null, nameOf(run))), badge(run.state));
  const notice = run.state === "interrupted" ? INTERRUPTED : run.notice;
  const failed = run.state === "failed" ? "The run failed: " : "The file cannot be read: ";
  return [
    h(
      "div.heading",
      null,
      h("div", null, title, h("p.facts", null, facts.filter(Boolean))),
      run.may_change && action,
    ),
    Boolean(run.error) &&
      h(
        "p.alert.failure",
        { role: "alert", "data-key": "error" },
        h("strong", null, failed),
        run.error,
      ),
    Boolean(notice) && h("p.alert", { role: "status" }, sentence(notice)),
    run.state !== "unreadable" && h("dl.tiles", null, tiles(run)),
  ];
}

function tiles(run) {
  const { target, max_evaluations: budget, max_seconds: allowed } = run.limits;
  const share =
    run.failed_evaluations &&
    `${number((100 * run.failed_evaluations) / Math.max(run.evaluations, 1), 2)}%`;
  const aim = target != null && `target ${number(target, 8)}`;
  const several = hasSeveralObjectives(run);
  const direction = run.objectives[0][1] === "maximize" ? "highest" : "lowest";
  const remark =
    run.violation > 0 ? h("span.bad", null, `infeasible by ${number(run.violation, 3)}`) : aim;
  return [
    several
      ? tile(
          "Points on the front",
          count(run.front_size),
          run.front_size ? `hypervolume ${number(run.hypervolume, 4)}` : remark,
        )
      : tile(
          `Best fitness (${direction})`,
          h("span", { title: run.best }, number(run.best, 7)),
          remark,
        ),
    tile(
      "Evaluations",
      count(run.evaluations),
      budget && `of ${count(budget)}`,
      budget && run.evaluations / budget,
    ),
    tile("Failed", count(run.failed_evaluations), share),
    run.pending == null
      ? tile(
          "Time",
          duration(run.seconds),
          allowed && `of ${duration(allowed)}`,
          allowed && run.seconds / allowed,
        )
      : tile("Pending", count(run.pending), "asked, not yet told"),
  ];
}

function tile(label, value, remark, done) {
  const bar =
    done != null && h("progress", { value: Math.min(done, 1), "aria-label": `${label} spent` });
  return h(
    "div.tile",
    null,
    h("dt", null, label),
    h("dd", null, h("strong", null, value), Boolean(remark) && h("small", null, remark), bar),
  );
}
