"""A define-by-run search space, as far as its finished trials show it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from ltga.core.choice import When
from ltga.core.domain import Domain
from ltga.core.limits import MAX_ALPHABET
from ltga.integrations.optuna.distributions import domain_of, hull, to_ltga

MOST_EDITS = 3  # A range that changes more often than this is computed by the objective.


@dataclass
class _Parameter:
    latest: BaseDistribution
    widest: BaseDistribution
    changes: int = 0
    # The complete trials that gave it each value, as bit sets of their numbers. A parameter with
    # many values is no condition for others, and has all its trials under None.
    trials: defaultdict[Any, int] = field(default_factory=lambda: defaultdict(int))

    @property
    def distribution(self) -> BaseDistribution:
        return self.latest if self.changes <= MOST_EDITS else self.widest


class Space:
    def __init__(self) -> None:
        self._parameters: dict[str, _Parameter] = {}  # in the order of their first appearance
        self._complete = 0

    def observe(self, trial: FrozenTrial) -> None:
        """Only a complete trial is known to have asked for all its parameters."""
        bit = (trial.state is TrialState.COMPLETE) << trial.number
        self._complete |= bit
        for name, distribution in trial.distributions.items():
            known = self._parameters.setdefault(name, _Parameter(distribution, distribution))
            if distribution != known.latest:
                known.latest, known.widest = distribution, hull(known.widest, distribution)
                known.changes += 1
            is_short = domain_of(distribution).size <= MAX_ALPHABET
            value = distribution.to_internal_repr(trial.params[name]) if is_short else None
            known.trials[value] |= bit

    def distributions(self) -> dict[str, BaseDistribution]:
        return {name: known.distribution for name, known in self._parameters.items()}

    def conditions(self) -> dict[str, When]:
        """For each parameter that the value of one earlier parameter switches on and off."""
        found = {}
        parents: dict[str, _Parameter] = {}
        for name, known in self._parameters.items():
            present = sum(known.trials.values())
            if present and present != self._complete and (when := _switch(present, parents)):
                found[name] = when
            if None not in known.trials and not known.changes:
                parents[name] = known
        return found


def _switch(present: int, parents: dict[str, _Parameter]) -> When | None:
    """The simplest account of which trials had a parameter. A value not yet tried may have it."""
    for name, parent in sorted(parents.items(), key=lambda entry: len(entry[1].trials)):
        if sum(trials for trials in parent.trials.values() if trials & present) == present:
            distribution = parent.distribution
            domain: Domain = domain_of(distribution)
            off = {
                domain.position(to_ltga(distribution.to_external_repr(value), distribution, domain))
                for value, trials in parent.trials.items()
                if trials and not trials & present
            }
            return {name: [domain[at] for at in range(int(domain.size)) if at not in off]}
    return None
