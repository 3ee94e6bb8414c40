"""An oracle for a noisy function: no cache, and a lucky draw is checked before it leads."""

from statistics import mean

from ltga.engine.accounts.individual import FAILED, Fitness, Individual
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.kernels.arrays import Bytes

CONFIRMATIONS, TARGET_CONFIRMATIONS = 3, 20
FINAL_SHARE = 0.15  # of a run's evaluations or seconds, for choosing and measuring the winner
MOST_FINAL_EVALUATIONS = 100


def mean_of(draws: list[Fitness]) -> Fitness:
    succeeded = [draw for draw in draws if draw is not FAILED]
    if not succeeded:
        return FAILED
    return Fitness(*map(mean, zip(*succeeded, strict=True)))


def final_evaluations(evaluations: int) -> int:
    return min(int(evaluations * FINAL_SHARE), MOST_FINAL_EVALUATIONS)


class NoisyOracle(Oracle):
    def _fitness_of_valid(self, solution: Bytes) -> Fitness:
        """A draw that would lead gives way to the mean of fresh ones."""
        ledger = self._ledger
        fitness = self._window.evaluate(solution)
        self.repeats = 0
        if ledger.tally.best is None and fitness is not FAILED:
            ledger.restate_best(Individual(solution.copy(), fitness))  # if the run ends here
        draws: list[Fitness] = []
        while (fitness > ledger.best_fitness and len(draws) < CONFIRMATIONS) or (
            fitness >= ledger.limits.goal and len(draws) < TARGET_CONFIRMATIONS
        ):
            draws.append(self._window.evaluate(solution))
            fitness = mean_of(draws)
        if fitness > ledger.best_fitness:
            self.finalists.append(solution.copy())
            ledger.offer(solution, fitness)
        return fitness

    def measure_winner(self, evaluations: int) -> None:
        """Half of the evaluations choose among the last leaders; the rest measure the winner."""
        ledger = self._ledger
        if ledger.tally.best is None:
            return
        self._window.drain()
        if ledger.limits.evaluations:  # An earlier search may have spent these already.
            evaluations -= min(max(ledger.evaluations - ledger.limits.evaluations, 0), evaluations)
        ledger.extend(evaluations)
        finalists = list(reversed(self.finalists)) or [ledger.tally.best.solution]
        each = evaluations // (2 * len(finalists)) if len(finalists) > 1 else 0
        heats: list[list[Fitness]] = [[] for _ in finalists]
        self._draw([entry for entry in zip(finalists, heats, strict=True) for _ in range(each)])
        winner = finalists[max(range(len(heats)), key=lambda heat: mean_of(heats[heat]))]
        draws: list[Fitness] = []
        try:
            self._draw([(winner, draws)] * (evaluations - each * len(finalists)))
        finally:
            if mean_of(draws) is not FAILED:
                ledger.restate_best(Individual(winner, mean_of(draws)))

    def remember(self, known: Individual) -> bool:
        return False

    def _learn(self, candidate: bytes, fitness: Fitness) -> None:
        """A single draw is not to be trusted."""

    def _break_repetition(self) -> None:
        """Only constraints make it repeat, and no number of draws exhausts a noisy function."""
        self._context.clock.poll()
        self._ledger.check()

    def _draw(self, wanted: list[tuple[Bytes, list[Fitness]]]) -> None:
        remaining = iter(wanted)

        def draw_on() -> None:
            for solution, draws in remaining:
                draws.append(self._window.evaluate(solution))

        self._context.turns.run([draw_on] * self._context.lanes)
