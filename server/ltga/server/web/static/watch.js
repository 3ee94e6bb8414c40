// Keeping something fresh by asking again. No stream is held, so a restart loses nothing.

import { call, Unreachable } from "./api.js";

// All in milliseconds.
const TICK = 250;
const PAUSE = 1000;
const LONGEST_PAUSE = 5000;
const PATIENCE = 30_000;
const COST_FACTOR = 3; // While answers are slow, the pause is so many times as long as they take.

/**
 * Loads `path()` until `signal` aborts: at `reload`, soon after `invalidate`, and after a failure.
 * With `always` it needs no prompting, and takes a long silence for a lost connection.
 */
export function watch(signal, path, { show, fail, always = false }) {
  let latest = 0;
  let isBusy = false;
  let isStale = always;
  let restUntil = 0;
  let lastCost = 0;

  async function reload() {
    const turn = ++latest;
    const began = performance.now();
    const until = always ? AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]) : signal;
    [isBusy, isStale] = [true, always];
    const [answer, error] = await call(path(), { signal: until }).then(
      (got) => [got],
      (error) => [null, error],
    );
    if (turn !== latest || signal.aborted) return;
    isBusy = false;
    rest(error ? 0 : performance.now() - began);
    if (!error) return show(answer);
    isStale = true;
    if (!(error instanceof Unreachable)) fail(error);
  }

  /** One slow answer says little: the first waits for a process to start, or a log to be indexed. */
  function rest(cost) {
    const pause = Math.max(PAUSE, COST_FACTOR * Math.min(cost, lastCost));
    [restUntil, lastCost] = [performance.now() + Math.min(pause, LONGEST_PAUSE), cost];
  }

  function tick() {
    const isUnseen = latest > 0 && document.hidden;
    if (isStale && !isBusy && !isUnseen && performance.now() >= restUntil) reload();
  }

  const timer = setInterval(tick, TICK);
  signal.addEventListener("abort", () => clearInterval(timer));
  queueMicrotask(tick);
  return {
    reload,
    invalidate() {
      isStale = true;
      tick();
    },
  };
}
