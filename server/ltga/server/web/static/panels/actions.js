// Cancelling and continuing a run, each after a question.

import { call, runPath } from "../api.js";
import { fill, h } from "../dom.js";
import { nameOf } from "../format.js";
import { button, sentence } from "../parts.js";

const LIMITS = {
  max_evaluations: "Evaluations",
  max_seconds: "Seconds",
  max_generations: "Generations",
  target: "Target",
};

export function askToCancel(run, changed) {
  const text = h(
    "p",
    null,
    h("bdi.strong", null, nameOf(run)),
    " keeps its best so far, and can be continued later.",
  );
  const send = () => call(runPath(run.id, "cancel"), { body: {} });
  ask(
    "Cancel this run?",
    text,
    h("button.danger", null, "Cancel run"),
    "Keep it going",
    send,
    changed,
  );
}

export function askToContinue(run, changed) {
  const names = Object.keys(LIMITS).filter((name) => name !== "max_seconds" || !run.is_study);
  const fields = names.map((name) =>
    h(
      "label",
      null,
      LIMITS[name],
      h("input", { name, value: proposed(run, name), placeholder: "none", autocomplete: "off" }),
    ),
  );
  const text = h(
    "p.faint",
    null,
    "Limits count from the run’s very beginning. An empty field lifts its limit.",
  );
  const send = (form) =>
    call(runPath(run.id, "continue"), { body: Object.fromEntries(new FormData(form)) });
  ask(
    "Continue this run",
    [text, fields],
    h("button.primary", null, "Continue"),
    "Close",
    send,
    changed,
  );
}

/** Under the limit that ended it, the run would end again at once. */
function proposed(run, name) {
  if (run.stop_reason !== name) return run.limits[name];
  return name === "target" ? null : 2 * run.limits[name];
}

function ask(title, content, confirm, refusal, send, changed) {
  const problem = h("p.bad", { role: "alert" });
  const buttons = h(
    "div.buttons",
    null,
    button(refusal, () => dialog.close()),
    confirm,
  );
  const form = h(
    "form.form",
    { onsubmit: submit },
    h("h2", null, title),
    content,
    problem,
    buttons,
  );
  const dialog = h("dialog", { "aria-label": title }, form);

  async function submit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    try {
      await send(form);
      dialog.close();
      changed();
    } catch (error) {
      fill(problem, sentence(error.message));
    }
    confirm.ariaDisabled = null;
  }

  dialog.onclose = () => dialog.remove();
  document.querySelector("main").append(dialog);
  dialog.showModal();
}
