"""The sampler. All that it knows comes from the study's trials, so any process can take over."""

import random
import secrets
import threading
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from ltga.core.errors import SpecError
from ltga.core.objectives import MAX_OBJECTIVES
from ltga.integrations.optuna.distributions import Range, draw, nearest
from ltga.integrations.optuna.search import Search
from ltga.integrations.optuna.space import Space

FINISHED = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL)


class LtgaSampler(BaseSampler):
    """With `noisy`, the same parameters may give another value, and are worth trying again.

    A parameter is drawn at random until a finished trial has shown it. Whenever trials show the
    space to be other than was thought, a new search begins from all of them.
    """

    def __init__(self, *, seed: int | None = None, noisy: bool = False) -> None:
        self._seed, self._noisy = seed, noisy
        self._entropy = secrets.randbits(64) if seed is None else seed
        self._lock = threading.Lock()
        self._forget(None)

    def __getstate__(self) -> dict[str, Any]:
        return {"seed": self._seed, "noisy": self._noisy}

    def __setstate__(self, state: dict[str, Any]) -> None:
        LtgaSampler.__init__(self, **state)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        _check_directions(study)
        with self._lock:
            self._catch_up(study, trial)
            return self._space.distributions()

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        # An enqueued trial would not be the candidate that the search asked for.
        if not search_space or trial.system_attrs.get("fixed_params"):
            return {}
        with self._lock:
            if not self._finished:
                self._catch_up(study, trial)
            proposal = self._current_search(study, trial).propose(trial.number)
            self._proposals[trial.number] = proposal
        if not proposal:  # The space is used up, and Optuna wants a trial all the same.
            return {
                name: draw(one, self._chance(trial, name)) for name, one in search_space.items()
            }
        return {name: value for name, value in proposal.items() if name in search_space}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """For a new parameter, or one whose range now leaves out the value that was proposed."""
        _check_directions(study)
        proposed = self._proposals.get(trial.number, {}).get(param_name)
        if proposed is not None and isinstance(param_distribution, Range):
            return nearest(proposed, param_distribution)
        return draw(param_distribution, self._chance(trial, param_name))

    def _forget(self, study_name: str | None) -> None:
        self._study_name = study_name
        self._finished: dict[int, FrozenTrial] = {}
        self._unrecorded: list[FrozenTrial] = []
        self._proposals: dict[int, dict[str, Any]] = {}
        self._space = Space()
        self._search: Search | None = None

    def _catch_up(self, study: Study, trial: FrozenTrial) -> None:
        if study.study_name != self._study_name or trial.number in self._finished:
            self._forget(study.study_name)
        for other in study.get_trials(deepcopy=False, states=FINISHED):
            if other.number not in self._finished:
                self._finished[other.number] = other
                self._unrecorded.append(other)
                self._proposals.pop(other.number, None)
                self._space.observe(other)

    def _current_search(self, study: Study, trial: FrozenTrial) -> Search:
        search, space = self._search, (self._space.distributions(), self._space.conditions())
        if search is None or (search.distributions, search.conditions) != space:
            directions = [direction.name.lower() for direction in study.directions]
            self._search = search = Search(*space, self._chance(trial), directions, self._noisy)
            self._unrecorded = list(self._finished.values())
        while self._unrecorded:
            search.record(self._unrecorded.pop(0))
        return search

    def _chance(self, trial: FrozenTrial, *purpose: str) -> random.Random:
        """By the trial's number, so that processes with one seed do not repeat each other."""
        return random.Random(repr((self._entropy, trial.number, *purpose)))


def _check_directions(study: Study) -> None:
    if (count := len(study.directions)) > MAX_OBJECTIVES:
        raise SpecError(
            f"LtgaSampler takes at most {MAX_OBJECTIVES} objectives, not {count}; "
            "Optuna's NSGAIIISampler takes more"
        )
