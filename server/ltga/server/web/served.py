"""A server's runs, through the same `Runs` that answers gRPC."""

from collections.abc import Mapping
from datetime import UTC
from pathlib import Path
from typing import Any

from ltga.client.messages import from_message, read_field, to_message
from ltga.core.limits import MAX_EXACT_INTEGER
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings
from ltga.core.spec import STUDY
from ltga.core.update import Update
from ltga.server import summaries
from ltga.server.access import Caller
from ltga.server.pools import Pools
from ltga.server.runs import Runs
from ltga.server.service import read_page_token
from ltga.server.store import Selection, Store
from ltga.server.web.overview import MOST_VALUES, Overview
from ltga.server.web.readers import Reader
from ltga.server.web.reading.columns import cell
from ltga.server.web.source import PAGE
from ltga.v1 import run_pb2, spec_pb2

MOST_EVALUATORS = 200


class ServedRuns:
    def __init__(self, runs: Runs, store: Store, pools: Pools, address: str) -> None:
        self._runs, self._store, self._pools = runs, store, pools
        self.facts = {"address": address}
        self.reader = Reader()

    async def page(self, search: str, token: str) -> tuple[list[Overview], str]:
        before = read_page_token(token, MAX_EXACT_INTEGER)
        runs, following = await self._runs.page(before, PAGE, Selection(search=search))
        return list(map(_listed, runs)), str(following or "")

    async def overview(self, caller: Caller, run_id: str) -> Overview:
        run = await self._runs.get(run_id)
        best: run_pb2.Result | run_pb2.Update = run.result
        if not run.HasField("result"):
            latest, best = await self._store.latest(run_id)
            run.progress.CopyFrom(latest)  # The fitness must be that of the solution that is shown.
        overview = _listed(run)
        # A solution may have millions of values, which only protobuf may touch on this loop.
        first = run_pb2.Update(best_values=best.best_values[:MOST_VALUES])
        overview.set_values(read_field(first, "best_values"), best.best_solution[:MOST_VALUES])
        overview.value_count = len(best.best_values or best.best_solution)
        overview.set_settings(vars(from_message(run.settings, Settings)))
        overview.settings += [
            (name, cell(text)) for name, text in sorted(run.problem.parameters.items())
        ]
        if (evaluators := self._pools.evaluators(run_id)) is not None:
            overview.evaluators, overview.evaluator_count = (
                evaluators[:MOST_EVALUATORS],
                len(evaluators),
            )
        overview.may_change = caller.may_change(run.owner)
        return overview

    async def checkpoint(self, run_id: str) -> Path:
        await self._store.owner(run_id)  # Only a stored run's id may become a path.
        return self._store.checkpoint(run_id)

    async def cancel(self, caller: Caller, run_id: str) -> None:
        await self._runs.cancel(caller, run_id)

    async def continue_(self, caller: Caller, run_id: str, limits: Mapping[str, Any]) -> None:
        lifted = [name for name, value in limits.items() if value is None]
        await self._runs.continue_(caller, run_id, to_message(limits, spec_pb2.Settings), lifted)


def _listed(run: run_pb2.Run) -> Overview:
    state, plugin = str(read_field(run, "state")), run.problem.plugin
    # The file of a function's or a study's run only lists its variables.
    problem = (
        plugin if plugin in ("remote", STUDY) else f"{plugin} {run.problem.instance_name}".strip()
    )
    overview = Overview(
        run.id, run.name, run.owner, state, problem, run.create_time.ToDatetime(UTC)
    )
    overview.is_study = plugin == STUDY
    given = {
        field.name: read_field(run.settings, field.name) for field, _ in run.settings.ListFields()
    }
    overview.set_goal(given)
    if run.HasField("result"):
        result = from_message(summaries.brief(run.result), Result)
        overview.set_progress(result)
        overview.stop_reason = result.stop_reason
        overview.error = result.error if result.stop_reason is StopReason.FAILED else ""
    else:
        overview.set_progress(from_message(run.progress, Update))
    return overview
