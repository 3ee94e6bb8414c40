// The linkage tree and the interactions, by their variables' names.

import { axis, chart, plain } from "../chart.js";
import { fill, h } from "../dom.js";
import { count, isLive, number } from "../format.js";
import { card, empty, note, scrolling } from "../parts.js";
import { color } from "../theme.js";

const MOST_LABELS = 200,
  LABEL_HEIGHT = 17,
  MOST_LISTED = 6;

export function structurePanels(page) {
  const figure = chart(page.signal),
    frame = scrolling("Linkage tree", figure.element, { short: true });
  const tree = card("Linkage tree", { lasting: frame }),
    interactions = card("Interactions");
  frame.hidden = true;

  function show({
    names,
    tree: merges,
    interactions: groups,
    interaction_count: total,
    most_variables: most,
  }) {
    const none = most ? "Too many variables" : "None yet";
    const nothing = (why) => empty(none, most ? `This is shown for up to ${count(most)}.` : why);
    frame.hidden = !merges.length;
    tree.element.hidden = !(merges.length || most || isLive(page.run));
    interactions.element.hidden = !(total || most || isLive(page.run));
    figure.draw(merges.length ? () => dendrogram(merges, names) : null);
    fill(
      tree.content,
      !merges.length &&
        nothing("A tree is built once the search mixes solutions, which a short run may never do."),
    );
    const listed = groups.map((group) =>
      h(
        "li",
        null,
        group.map((place, at) => [
          at > 0 && h("span.faint", null, " × "),
          h("bdi", null, names[place]),
        ]),
      ),
    );
    fill(
      interactions.content,
      total
        ? [
            note(
              `Variables that act together${total > groups.length ? `: ${count(groups.length)} of ${count(total)} groups` : ""}.`,
            ),
            scrolling("Interactions", h("ul.groups", null, listed), { short: true }),
          ]
        : nothing(
            "Interactions are learned for a black box with discrete variables, given enough evaluations.",
          ),
    );
  }

  page.load(() => "structure", tree, show);
  return [tree, interactions];
}

/** The merge at place i joins two nodes into node `names.length + i`. */
function dendrogram(merges, names) {
  const nodes = names.map((_, leaf) => ({ leaves: [leaf], height: 0 }));
  for (const [left, right, distance] of merges) {
    const children = [nodes[left], nodes[right]],
      height = Math.max(distance, ...children.map((child) => child.height));
    nodes.push({ children, distance, height, leaves: children.flatMap((child) => child.leaves) });
  }
  const order = nodes.at(-1).leaves,
    inner = nodes.slice(names.length);
  order.forEach((leaf, row) => (nodes[leaf].row = row));
  for (const node of inner) node.row = (node.children[0].row + node.children[1].row) / 2;

  const hasLabels = names.length <= MOST_LABELS;
  const listed = ({ leaves, distance }) => {
    const more = leaves.length > MOST_LISTED ? [`and ${leaves.length - MOST_LISTED} more`] : [];
    return [
      `<b>Distance ${number(distance, 3)}</b>`,
      ...leaves.slice(0, MOST_LISTED).map((leaf) => plain(names[leaf])),
      ...more,
    ].join("<br>");
  };
  const branches = {
    x: inner.flatMap(({ children: [a, b], height }) => [a.height, height, height, b.height, null]),
    y: inner.flatMap(({ children: [a, b] }) => [a.row, a.row, b.row, b.row, null]),
    mode: "lines",
    line: { width: hasLabels ? 1.5 : 0.75, color: color("accent") },
    hoverinfo: "skip",
  };
  const joints = {
    x: inner.map((node) => node.height),
    y: inner.map((node) => node.row),
    mode: "markers",
    marker: { size: hasLabels ? 5 : 1, color: color("accent") },
    hoverinfo: "text",
    hovertext: inner.map(listed),
  };
  const ticks = hasLabels
    ? {
        tickvals: order.map((_, row) => row),
        ticktext: order.map((leaf) => plain(names[leaf], 18)),
      }
    : { showticklabels: false };
  return {
    label: `The linkage tree, whose leaves are in the order ${order
      .slice(0, MOST_LABELS)
      .map((leaf) => names[leaf])
      .join(", ")}`,
    traces: [branches, joints],
    layout: {
      height: hasLabels ? Math.max(220, 60 + LABEL_HEIGHT * names.length) : 320,
      xaxis: axis("distance", { side: "top" }),
      yaxis: axis("", { showgrid: false, range: [names.length - 0.5, -0.5], ...ticks }),
      uirevision: "tree",
    },
  };
}
