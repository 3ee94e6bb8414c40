"""A lane for several objectives. Its kernels see one fitness: a weighted sum of them."""

from operator import mul

import numpy as np

from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED
from ltga.engine.fitness.external.front_oracle import FrontOracle
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.search.drafts.black_box import TRIED, BlackBoxDraft
from ltga.engine.search.lanes.black_box import CACHE_HITS_PER_EVALUATION, ExternalLane

EVENNESS = 0.6  # of a Dirichlet distribution; below 1, the ends of the front get more turns


class AimedLane(ExternalLane):
    def __init__(self, context: Context, oracle: FrontOracle) -> None:
        self.oracle, self.front = oracle, oracle.front
        self.gain = 0.0  # of the front, by this lane's evaluations
        self._weights = [0.0] * len(self.front.objectives)  # of the values in the user's units
        super().__init__(context, oracle)

    def aim(self, random: np.random.Generator) -> Doubles:
        """In a new direction, whose weights for the front's points it gives.

        What the lane holds must then be evaluated again.
        """
        shares = random.dirichlet([EVENNESS] * len(self._weights)) + 1e-3
        weights: Doubles = shares / self.front.rays.spans
        self._weights[:] = (weights * self.front.objectives.signs).tolist()
        return weights

    def _make_draft(self) -> BlackBoxDraft:
        draft = self._blank_draft(np.empty(0, np.int64), np.empty(0))
        oracle, solution, tried = self.oracle, draft.solution, draft.fitness[TRIED].data
        effort, weights = len(draft.sizes), self._weights
        hit_effort = max(effort // CACHE_HITS_PER_EVALUATION, 1)

        def ask() -> None:
            tried[0], tried[1] = fitness = oracle.fitness(solution)
            if fitness.feasibility > FAILED.feasibility:
                tried[1] = sum(map(mul, weights, oracle.values))
                self.gain += oracle.gain
            self.effort += hit_effort if oracle.repeats else effort

        draft.state.ask = self._callback(ask)
        return draft


def lane_for(context: Context, oracle: Oracle) -> ExternalLane:
    if isinstance(oracle, FrontOracle):
        return AimedLane(context, oracle)
    return ExternalLane(context, oracle)
