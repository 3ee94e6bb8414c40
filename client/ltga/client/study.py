"""Ask and tell through a server."""

from __future__ import annotations

import math
import operator
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, overload

from ltga.client.connection import Connection
from ltga.client.messages import read_field, to_message
from ltga.client.outcomes import write_outcome
from ltga.client.run import Run
from ltga.core.answers import told_answer
from ltga.core.errors import SpecError
from ltga.core.plain import plain_mapping
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings
from ltga.core.trials.entry import Entry
from ltga.core.trials.sequence import Trial
from ltga.core.variables import Variables
from ltga.v1 import study_pb2 as api


class ServedStudy:
    """The methods of `ltga.engine.Study`, with the same results. `Client.study` makes one."""

    def __init__(
        self,
        run_id: str,
        connection: Connection,
        variables: Variables | None,
        get_run: Callable[[], Run],
        for_caller: Callable[[Result], Result],
    ) -> None:
        self.id = run_id
        self._connection, self._variables = connection, variables
        self._get_run, self._for_caller = get_run, for_caller

    @overload
    def ask(self, *, lease_seconds: float | None = None) -> Trial | None: ...
    @overload
    def ask(self, count: int, *, lease_seconds: float | None = None) -> list[Trial]: ...
    def ask(
        self, count: int | None = None, *, lease_seconds: float | None = None
    ) -> Trial | list[Trial] | None:
        """One trial, or a list of so many. One that outlasts its lease is given again."""
        if lease_seconds is not None and not lease_seconds > 0:
            raise SpecError(f"lease_seconds must be above 0, not {lease_seconds}")
        if count == 0:
            return []
        trials = self._ask(count=count, lease_seconds=lease_seconds, request_id=uuid.uuid4().hex)
        return next(iter(trials), None) if count is None else trials

    def tell(self, trial: int | Mapping[int, Any], answer: Any = None) -> None:
        """A trial's id and anything that a function may return, or a dict of several such."""
        answers = trial if isinstance(trial, Mapping) else {trial: answer}
        self._tell(
            write_outcome(_id(id_), told_answer(given, self.objectives))
            for id_, given in answers.items()
        )

    def add(self, values: Mapping[Any, Any] | Sequence[int], answer: Any) -> Trial:
        """A result that was measured elsewhere."""
        if isinstance(values, Mapping):
            values = self._plain(values)
        read = told_answer(answer, self.objectives)
        # A noisy study keeps every repeat as a draw, so a call that was cut is not made again.
        patience = 0 if self._settings.noisy else math.inf
        added = self._trial(self._tell([write_outcome(values, read)], patience=patience).added[0])
        return Trial.of(Entry(added.id, b"", read), (added.solution, added.values), self.objectives)

    @property
    def objectives(self) -> tuple[str, ...]:
        """Their names, if there are several."""
        return self._settings.objectives.names

    @property
    def pending(self) -> list[Trial]:
        """The trials that were asked for and not yet told."""
        return self._ask(pending=True)

    @property
    def stop_reason(self) -> StopReason | None:
        """Why `ask` has no more, or None."""
        if result := self._get_run().result:
            return result.stop_reason
        response = self._tell([])
        return read_field(response, "stop_reason") if response.stop_reason else None

    def result(self) -> Result:
        """Of all that has been told. Its `stop_reason` is `open` while the study goes on."""
        result = self._get_run().result or self._for_caller(
            read_field(self._tell([], report_result=True), "result")
        )
        if result.objectives:
            len(result.front)  # It is fetched now, before later outcomes change it.
        return result

    @cached_property
    def _settings(self) -> Settings:
        return self._get_run().settings

    def _ask(self, **fields: Any) -> list[Trial]:
        request = to_message({"run_id": self.id, **fields}, api.AskRequest)
        return list(map(self._trial, self._connection.call("Ask", request).trials))

    def _tell(
        self,
        outcomes: Iterable[api.Outcome],
        report_result: bool = False,
        patience: float = math.inf,
    ) -> Any:
        request = api.TellRequest(
            run_id=self.id, outcomes=list(outcomes), report_result=report_result
        )
        return self._connection.call("Tell", request, patience)

    def _plain(self, values: Mapping[Any, Any]) -> dict[str, Any]:
        if not (variables := self._variables):
            return plain_mapping(values)
        return variables.plain_values(variables.values_of(variables.solution_of(values)) or {})

    def _trial(self, message: api.AskedTrial) -> Trial:
        values = dict(read_field(message, "values")) or None
        if values and self._variables:
            values = self._variables.own_values(values)
        return Trial(message.id, list(message.solution), values, objectives=self.objectives)


def _id(given: Any) -> int:
    try:
        return operator.index(given)
    except TypeError:
        raise SpecError(f"no trial has the id {given!r:.80}") from None
