// Keeping something fresh by asking again. No stream is held, so a restart loses nothing.

import { call, Unreachable } from "./api.js";

const TICK = 250,
  PAUSE = 1000,
  PATIENCE = 30_000; // milliseconds
const COST_FACTOR = 4; // An answer that was slow is not asked for again for so many times as long.

/**
 * Loads `path()` until `signal` aborts: at `reload`, soon after `invalidate`, and after a failure.
 * With `always` it needs no prompting, and takes a long silence for a lost connection.
 */
export function watch(signal, path, { show, fail, always = false }) {
  let latest = 0,
    isBusy = false,
    isStale = always,
    restUntil = 0;

  async function reload() {
    const turn = ++latest,
      began = performance.now();
    const until = always ? AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]) : signal;
    [isBusy, isStale] = [true, always];
    const [answer, error] = await call(path(), { signal: until }).then(
      (got) => [got],
      (error) => [null, error],
    );
    if (turn !== latest || signal.aborted) return;
    const now = performance.now();
    [isBusy, restUntil] = [false, now + Math.max(PAUSE, error ? 0 : COST_FACTOR * (now - began))];
    if (!error) return show(answer);
    isStale = true;
    if (!(error instanceof Unreachable)) fail(error);
  }

  function tick() {
    if (isStale && !isBusy && !(latest && document.hidden) && performance.now() >= restUntil)
      reload();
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
