// Charts, by Plotly, which is loaded when the first is drawn.

import { h } from "./dom.js";
import { color, theme } from "./theme.js";

const CONFIG = { displayModeBar: false, showTips: false, showAxisRangeEntryBoxes: false };
const LONGEST_LABEL = 28;

let loading;

/** Plotly reads tags in every text that it draws, so a user's text must go through this. */
export function plain(text, longest = LONGEST_LABEL) {
  const short = text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
  return short.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export const axis = (title, more) => ({
  title: { text: plain(title, 50), standoff: 10 },
  gridcolor: color("line"),
  zeroline: false,
  ticklabelstandoff: 4,
  automargin: true,
  exponentformat: "SI",
  minexponent: 5,
  ...more,
});

/** `draw` takes a function that gives `{ traces, layout, label }`, and calls it again for a new theme. */
export function chart(signal) {
  const element = h("div.chart", { role: "img" });
  let describe, drawn;

  async function redraw() {
    const Plotly = await plotly().catch(() => null);
    if (signal.aborted || !describe) return;
    if (!Plotly) return void setTimeout(redraw, 1000);
    if (!element.clientWidth) return;
    const { traces, layout, label } = describe();
    const whole = { ...usualLayout(), width: element.clientWidth, ...layout };
    const text = JSON.stringify([traces, whole]);
    if (text === drawn) return;
    [drawn, element.ariaLabel] = [text, label];
    await Plotly.react(element, traces, whole, CONFIG);
  }

  const sizes = new ResizeObserver(redraw);
  sizes.observe(element);
  theme.addEventListener("change", redraw, { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    window.Plotly?.purge(element);
  });
  return {
    element,
    /** Null hides the chart. */
    draw(description) {
      [describe, element.hidden] = [description, !description];
      if (describe) redraw();
    },
  };
}

function usualLayout() {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12 };
  return {
    height: 300,
    margin: { l: 8, r: 14, t: 8, b: 8 },
    font: { ...font, color: color("faint") },
    paper_bgcolor: color("card"),
    plot_bgcolor: color("card"),
    showlegend: false,
    hovermode: "closest",
    hoverlabel: {
      bgcolor: color("wash"),
      bordercolor: color("edge"),
      align: "left",
      font: { ...font, color: color("ink") },
    },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // A finger scrolls the page.
  };
}

function plotly() {
  loading ??= new Promise((resolve, reject) => {
    const script = document.head.appendChild(h("script", { src: "plotly.js" }));
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      loading = null;
      script.remove();
      reject(new Error("Plotly could not be loaded"));
    };
  });
  return loading;
}
