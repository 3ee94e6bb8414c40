"""One ltga study over a fixed space, which proposes parameters and hears of Optuna's trials."""

import math
import random
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from ltga.core.choice import When
from ltga.engine import Study
from ltga.integrations.optuna.distributions import Range, domain_of, draw, to_ltga, to_optuna

MOST_REPEATS = 20  # in a row, after which the objective runs again after all


class Search:
    def __init__(
        self,
        distributions: dict[str, BaseDistribution],
        conditions: dict[str, When],
        chance: random.Random,
        directions: list[str],
        noisy: bool,
    ) -> None:
        self.distributions, self.conditions = distributions, conditions
        self._domains = {
            name: domain_of(distribution, conditions.get(name))
            for name, distribution in distributions.items()
        }
        self._chance = chance
        goal: dict[str, Any] = {"maximize": directions == ["maximize"]}
        if len(directions) > 1:
            goal = {"objectives": {str(place): one for place, one in enumerate(directions)}}
        self._study = Study(
            variables=self._domains, seed=chance.getrandbits(32), noisy=noisy, **goal
        )
        self._asked: dict[int, int] = {}  # the study's id, by Optuna's trial number
        self._is_noisy = noisy
        # The answers of complete trials, by the names and then the values that they used.
        self._paths: dict[tuple[str, ...], dict[str, Any]] = {}

    def propose(self, number: int) -> dict[str, Any]:
        """Nothing, once every candidate has been proposed."""
        for _ in range(MOST_REPEATS):
            if (trial := self._study.ask()) is None:
                return {}
            params = {
                name: to_optuna(value, self.distributions[name], self._domains[name])
                for name, value in (trial.values or {}).items()
            }
            if (answer := self._recall(params)) is None:
                break
            self._study.tell(trial.id, answer)
        else:
            return params  # It has been told, so `record` will add it.
        self._asked[number] = trial.id
        return params

    def record(self, trial: FrozenTrial) -> None:
        answer = answer_of(trial)
        if trial.number in self._asked:
            self._study.tell(self._asked.pop(trial.number), answer)
            if trial.state is TrialState.COMPLETE and trial.params and not self._is_noisy:
                answers = self._paths.setdefault(tuple(trial.params), {})
                answers[repr(list(trial.params.values()))] = answer
        elif trial.params and all(self._holds(name, trial) for name in trial.params):
            self._study.add({name: self._value(name, trial) for name in self._domains}, answer)

    def _recall(self, params: dict[str, Any]) -> Any:
        """An objective given the same values takes the same path, whatever the others are."""
        for names, answers in self._paths.items():
            if all(name in params for name in names) and (
                answer := answers.get(repr([params[name] for name in names]))
            ):
                return answer
        return None

    def _holds(self, name: str, trial: FrozenTrial) -> bool:
        ours, theirs = self.distributions[name], trial.distributions[name]
        if isinstance(ours, Range) and isinstance(theirs, Range):
            return bool(ours.low <= trial.params[name] <= ours.high)
        return ours == theirs

    def _value(self, name: str, trial: FrozenTrial) -> Any:
        """What a trial never asked for made no difference to it, so any value will do."""
        distribution = self.distributions[name]
        value = trial.params[name] if name in trial.params else draw(distribution, self._chance)
        return to_ltga(value, distribution, self._domains[name])


def answer_of(trial: FrozenTrial) -> Any:
    """The fitness and the violation. A pruned trial ranks below those that are complete and
    feasible, and by how far it got; one that failed ranks last."""
    if trial.state is TrialState.COMPLETE and (values := trial.values):
        constraints = getattr(trial, "constraints", {})  # which Optuna 4 lacks
        fitness = values if len(values) > 1 else values[0]
        return fitness, sum(max(0.0, excess) for excess in constraints.values())
    if trial.state is TrialState.PRUNED and (step := trial.last_step) is not None:
        return trial.intermediate_values[step], 1 / (1 + step)
    return math.nan
