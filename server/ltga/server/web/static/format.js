// Numbers, times and states as people read them.

const STOP_REASONS = {
  target: "reached its target",
  max_evaluations: "spent its evaluations",
  max_seconds: "spent its time",
  max_generations: "completed its generations",
  converged: "converged",
  stalled: "stopped improving",
  exhausted: "accounted for every candidate",
};
const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

export const NONE = "–";

export const count = (whole) => whole.toLocaleString("en");

export const counted = (whole, noun) => `${count(whole)} ${noun}${whole === 1 ? "" : "s"}`;

/** Rounded, but never in its whole part. */
export function number(value, digits = 6) {
  if (value == null) return NONE;
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) {
    return value.toExponential(digits - 1).replace(/\.?0+e/, "e");
  }
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export const cell = (value, digits) => (typeof value === "string" ? value : number(value, digits));

export function duration(seconds) {
  if (seconds < 60) return `${seconds < 0.001 ? 0 : number(seconds, 2)} s`;
  const place = UNITS.findIndex(([, length]) => seconds >= length);
  const [[large, long], [small, short]] = UNITS.slice(place);
  const rest = Math.floor((seconds % long) / short);
  return `${Math.floor(seconds / long)} ${large}${rest ? ` ${rest} ${small}` : ""}`;
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (seconds < 60) return "just now";
  if (seconds > 7 * 86400)
    return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
  const [unit, length] = UNITS.find(([, length]) => seconds >= length);
  return `${Math.floor(seconds / length)} ${unit} ago`;
}

export const nameOf = (run) => run.name || run.id;

export const isLive = (run) => ["queued", "running", "open"].includes(run.state);

export const hasSeveralObjectives = (run) => run.objectives.length > 1;

export const stopReason = (run) => STOP_REASONS[run.stop_reason];

export function best(run) {
  if (run.best == null) return NONE;
  if (run.violation > 0) return "infeasible";
  return hasSeveralObjectives(run) ? `front of ${count(run.front_size)}` : number(run.best, 7);
}
