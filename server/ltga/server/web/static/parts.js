// The pieces that views are built from.

import { fill, h } from "./dom.js";
import { ago, cell } from "./format.js";

/** `controls` and `content` are for `fill`. What is `lasting`, such as a chart, stands between. */
export function card(title, { double = false, lasting = null } = {}) {
  const controls = h("div.buttons"),
    content = h("div.content");
  const header = h("header", null, h("h2", null, title), controls);
  const element = h(
    "section.card",
    { class: double && "double", "aria-label": title },
    header,
    lasting,
    content,
  );
  fill(content, empty("", "Loading…"));
  return { element, controls, content };
}

export const empty = (title, ...text) =>
  h("p.empty", null, title && h("strong", null, title), text);

export const failure = (title, error) =>
  h("p.empty.failure", { role: "alert" }, h("strong", null, title), sentence(error.message));

/** A first word that is a setting's name stays as it is. */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.!?]$/, "$&.");

export const note = (...text) => h("p.note", null, text);

export const badge = (state) => h("span.badge", { class: state }, state);

/** On one line; the whole shows under the pointer. */
export const clip = (text) => h("bdi.clip", { title: text }, text);

export const time = (when) =>
  when && h("time", { datetime: when, title: new Date(when).toLocaleString() }, ago(when));

/** It takes focus, so that the arrow keys scroll it. */
export const scrolling = (label, content, { short = false } = {}) =>
  h(
    "div.scroll",
    { class: short && "short", tabindex: 0, role: "group", "aria-label": label },
    content,
  );

/** Names with their values, which are shown in full. */
export function pairs(label, listed) {
  const row = ([name, value]) =>
    h(
      "div",
      null,
      h("dt", null, h("bdi", null, name)),
      h("dd", null, h("bdi", null, cell(value, 17))),
    );
  return scrolling(label, h("dl.pairs", null, listed.map(row)), { short: true });
}

/** `options` are pairs of a value and its text. */
export function choice(label, options, chosen, choose) {
  const listed = options.map(([value, text]) =>
    h("option", { value, selected: String(value) === String(chosen) }, text),
  );
  return h(
    "select",
    { "aria-label": label, "data-key": label, onchange: (event) => choose(event.target.value) },
    listed,
  );
}

export const checkbox = (label, checked, choose) =>
  h(
    "label",
    { "data-key": label },
    h("input", { type: "checkbox", checked, onchange: (event) => choose(event.target.checked) }),
    label,
  );

/** One that cannot be used keeps its focus, which `disabled` would drop. */
export const button = (text, press, { usable = true, ...attributes } = {}) =>
  h(
    "button",
    {
      type: "button",
      "data-key": text,
      "aria-disabled": !usable && "true",
      onclick: () => usable && press(),
      ...attributes,
    },
    text,
  );
