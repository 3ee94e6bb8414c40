"""Kills the server, its workers and evaluators at seeded random moments.

LTGA_FAULT_ROUNDS sets the number of rounds, and LTGA_FAULT_SEED the first round's seed.
"""

import contextlib
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from tests.support.objective import slow_trap, trap
from tests.support.runs import assert_sound_history, outcome
from tests.support.server import is_gone, wait_until

from ltga import engine
from ltga.core.update import Update

ROUNDS = int(os.environ.get("LTGA_FAULT_ROUNDS", 3))
FIRST_SEED = int(os.environ.get("LTGA_FAULT_SEED", 0))
ALGORITHMS = [
    {},
    {"mixing_only": True},
    {"algorithm": "ltga", "population": 100},
    {"algorithm": "gom", "population": 100},
    {"algorithm": "ils"},
]
SPINS, BITS = 400, 60


class Saboteur:
    def __init__(self, server):
        self.server = server
        self.done = Counter()
        self.start_evaluator()

    def start_evaluator(self):
        command = [sys.executable, "-m", "ltga.cli", "evaluate", "faults"]
        command += ["--server", self.server.address, "--python", "objective:slow_trap"]
        folder = Path(sys.modules[slow_trap.__module__].__file__).parent
        self.evaluator = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    def stop_evaluator(self):
        self.evaluator.kill()
        self.evaluator.wait()

    def wait_for_progress(self, client, run_id):
        before = client.get(run_id).progress or Update()
        next((u for u in client.watch(run_id) if u.evaluations > before.evaluations), None)

    def strike(self, rng, run_ids):
        fault = rng.choice(["kill server", "stop server", "kill worker", "kill evaluator"])
        if fault == "kill evaluator":
            self.stop_evaluator()
            self.start_evaluator()
        elif fault == "kill worker":
            with contextlib.suppress(psutil.NoSuchProcess):
                worker = self.server.worker_of(rng.choice(run_ids))
                if worker in self.server.descendants():
                    worker.kill()
        else:
            processes = self.server.descendants()
            self.server.kill() if fault == "kill server" else self.server.stop()
            self.server.start()
            wait_until(lambda: all(map(is_gone, processes)))
        self.done[fault] += 1


def play_round(seed, client, saboteur, threads):
    rng = random.Random(seed)
    black_box = rng.random() < 0.7
    # Now and then a run is long enough to resume from a snapshot, and not from its start.
    evaluations = (10_000 if black_box else 80_000) * (8 if seed % 10 == 2 else 1)
    local = {"seed": seed, "black_box": black_box, "max_evaluations": evaluations}
    local |= rng.choice(ALGORITHMS)
    remote = {"seed": seed, "parallelism": rng.choice([1, 4, 16]), "max_evaluations": 300}
    remote |= rng.choice(ALGORITHMS)
    expected = [
        engine.solve(engine.load_problem("spin-glass", n=SPINS, instance=seed), **local),
        engine.solve(trap, variables=BITS, **remote),
    ]

    run_ids = [
        client.submit("spin-glass", n=SPINS, instance=seed, **local),
        client.submit("remote", pool="faults", variables=BITS, **remote),
    ]
    watched = [threads.submit(list, client.watch(run_id)) for run_id in run_ids]
    for _ in range(rng.randint(1, 3)):
        time.sleep(rng.uniform(0, 0.3))
        if unfinished := [run.id for run in client.runs(unfinished=True)]:
            saboteur.strike(rng, unfinished)
            if rng.random() < 0.7:  # or else the next fault comes while the runs are resuming
                saboteur.wait_for_progress(client, unfinished[0])

    for run_id, undisturbed, updates in zip(run_ids, expected, watched, strict=True):
        result = client.result(run_id)
        assert outcome(result) == outcome(undisturbed), f"seed {seed}"
        assert_sound_history(updates.result(), result)
        stored = [update for update in client.watch(run_id) if update.best_solution]
        assert [update for update in updates.result() if update.best_solution] == stored
    return run_ids


@pytest.mark.slow
@pytest.mark.timeout(1800 + 300 * ROUNDS)
def test_no_accepted_run_is_lost_and_every_result_is_identical(start_server):
    server = start_server(cores=2)
    saboteur = Saboteur(server)
    accepted = []
    with ThreadPoolExecutor() as threads, server.client() as client:
        try:
            for seed in range(FIRST_SEED, FIRST_SEED + ROUNDS):
                accepted += play_round(seed, client, saboteur, threads)
        finally:
            saboteur.stop_evaluator()
        assert [run.id for run in client.runs()] == accepted[::-1]
    assert saboteur.done
    print(f"{ROUNDS} rounds, {len(accepted)} runs, faults with a run under way: {saboteur.done}")
