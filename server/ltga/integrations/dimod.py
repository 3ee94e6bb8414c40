"""ltga as a dimod sampler."""

from dataclasses import fields
from itertools import count, islice, repeat
from typing import Any

import dimod

from ltga import engine
from ltga.core.as_problem import as_problem
from ltga.core.errors import SpecError
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings

# A model is always minimised.
_SETTINGS = [setting.name for setting in fields(Settings) if setting.name != "maximize"]


class LtgaSampler(dimod.Sampler):  # type: ignore[misc]
    """Each read is the best of one search, with its own seed and the whole of each limit.

    The keywords are the settings of `ltga.engine.solve`, and defaults for those of `sample`.
    """

    def __init__(self, **settings: Any) -> None:
        Settings.from_keywords(**settings)
        self._defaults = settings

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in ("num_reads", "initial_states", "time_limit", *_SETTINGS)}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(self, bqm: dimod.BinaryQuadraticModel, **parameters: Any) -> dimod.SampleSet:
        samples, vectors = self._read(bqm, **self.remove_unknown_kwargs(**parameters))
        return dimod.SampleSet.from_samples_bqm(samples, bqm, **vectors)

    def sample_cqm(
        self, cqm: dimod.ConstrainedQuadraticModel, **parameters: Any
    ) -> dimod.SampleSet:
        samples, vectors = self._read(cqm, **self.remove_unknown_kwargs(**parameters))
        return dimod.SampleSet.from_samples_cqm(samples, cqm, **vectors)

    def sample_dqm(self, dqm: dimod.DiscreteQuadraticModel, **parameters: Any) -> dimod.SampleSet:
        samples, vectors = self._read(dqm, **self.remove_unknown_kwargs(**parameters))
        return dimod.SampleSet.from_samples(samples, "DISCRETE", dqm.energies(samples), **vectors)

    def _read(
        self,
        model: Any,
        num_reads: int | None = None,
        initial_states: Any = None,
        time_limit: float | None = None,
        **settings: Any,
    ) -> tuple[list[Any], dict[str, list[Any]]]:
        """Ctrl-C gives the reads so far, the last of them cut short."""
        if num_reads is not None and num_reads < 1:
            raise SpecError(f"num_reads must be at least 1, not {num_reads}")
        if time_limit is not None:
            settings["max_seconds"] = time_limit
        if initial_states is not None:
            settings["warm_start"] = _starts(initial_states, getattr(model, "vartype", None))
        settings = self._defaults | settings
        seed = settings.pop("seed", None)
        problem = as_problem(model)
        results: list[Result] = []
        for own_seed in islice(repeat(None) if seed is None else count(seed), num_reads or 1):
            results.append(engine.solve(problem, seed=own_seed, **settings))
            if results[-1].stop_reason is StopReason.CANCELLED:
                break
        results = [result for result in results if result.best_fitness is not None]
        return [result.best_values for result in results], {
            "seed": [result.seed for result in results],
            "evaluations": [result.evaluations for result in results],
            "stop_reason": [str(result.stop_reason) for result in results],
        }


def _starts(states: Any, vartype: Any) -> list[dict[Any, Any]]:
    if isinstance(states, dimod.SampleSet) and isinstance(vartype, dimod.Vartype):
        states = states.change_vartype(vartype, inplace=False)
    rows, labels = dimod.as_samples(states)
    return [dict(zip(labels, row, strict=True)) for row in rows.tolist()]
