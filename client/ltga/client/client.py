"""The engine's `solve` through a server, and the handling of the runs that it keeps."""

from __future__ import annotations

import contextlib
import logging
import math
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ltga.client.connection import Connection
from ltga.client.endpoint import DEFAULT_ADDRESS, Endpoint
from ltga.client.errors import StateError, UnavailableError
from ltga.client.messages import from_message, to_message
from ltga.client.relabel import for_caller
from ltga.client.run import Run
from ltga.client.served_trials import served_trials
from ltga.client.study import ServedStudy
from ltga.client.submission import Submission, constraints_pool, study_submission, submission_of
from ltga.core.as_problem import as_problem
from ltga.core.constraints import Constraints
from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.core.executor_calls import default_parallelism
from ltga.core.function import UserFunction
from ltga.core.listeners import Listener, OnUpdate, as_listener
from ltga.core.plugin_info import PluginInfo
from ltga.core.result import Result, RunError, StopReason
from ltga.core.settings import Settings
from ltga.core.spec import ProblemSpec
from ltga.core.trials.sequence import Trials
from ltga.core.update import Update
from ltga.core.variables import Variables
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import spec_pb2

if TYPE_CHECKING:
    from ltga.client.evaluation.pool_evaluators import PoolEvaluators

PARTING_SECONDS = 1.5  # for which a caller who is leaving tries to reach a lost server
FETCHED_AT_ONCE = 20_000  # trials; more would delay a result that may be all the caller wants


class Client:
    """Safe to share between threads. Once the server has answered, a lost connection is tried
    again for `reconnect_seconds`, so calls carry on across a restart."""

    def __init__(
        self,
        address: str | Endpoint = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        tls: bool = False,
        tls_ca: str | Path | None = None,
        insecure: bool = False,
        reconnect_seconds: float = 3600,
    ) -> None:
        if isinstance(address, str):
            address = Endpoint(address, token, tls, tls_ca, insecure)
        self.endpoint = address
        self._connection = Connection(address, reconnect_seconds)
        self._evaluators: dict[str, PoolEvaluators] = {}  # by run, within `evaluating`
        self._variables: dict[str, Variables] = {}  # by run, where JSON cannot hold them

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def solve(
        self,
        problem: Any,
        file: object = None,
        *,
        name: str = "",
        executor: Executor | None = None,
        on_update: OnUpdate = None,
        **keywords: Any,
    ) -> Result:
        """Runs to the end, with the keywords of `ltga.engine.solve`. Ctrl-C gives the best so far.

        `problem` is a plugin's name (with its `file`, and its parameters among the keywords or
        in `parameters`), a ProblemSpec, a Problem, a dimod model, or a function, which is
        evaluated in this process. `warm_start` also takes the ids of earlier runs, and `name`
        is what people will know the run by.
        """
        request_id, keywords = uuid.uuid4().hex, self._with_starts(keywords)
        if executor is not None and keywords.get("parallelism") is None:
            keywords["parallelism"] = default_parallelism(executor)
        submission = submission_of(problem, file, keywords, request_id)
        if executor is not None and submission.function is None:
            raise SpecError("an executor goes only with a function")
        with contextlib.ExitStack() as stack:
            evaluators = None
            if function := submission.function:
                evaluators = stack.enter_context(
                    self._serving(submission.problem, function, submission.constraints, executor)
                )
            run_id = self._create(submission, request_id, name)
            stack.callback(self._variables.pop, run_id, None)
            result = self._wait_or_cancel(run_id, _listener(on_update, evaluators))
        with contextlib.suppress(LtgaError):  # Their first use tries again.
            if result.objectives:
                len(result.front)
            if submission.problem.plugin == "remote" and result.evaluations <= FETCHED_AT_ONCE:
                len(result.trials)
        if result.notice and submission.function:
            logging.getLogger("ltga.client").warning("%s", result.notice)
        return _unless_failed(result)

    def submit(
        self,
        problem: Any,
        file: object = None,
        *,
        name: str = "",
        request_id: str | None = None,
        **keywords: Any,
    ) -> str:
        """Starts what `solve` would, and gives the run's id. The same `request_id` gives the same
        run. A function's run advances only while `evaluating` serves it."""
        request_id = request_id or uuid.uuid4().hex
        submission = submission_of(problem, file, self._with_starts(keywords), request_id)
        return self._create(submission, request_id, name)

    @contextlib.contextmanager
    def evaluating(
        self,
        run_id: str,
        function: Any,
        *,
        variables: Any = None,
        constraints: Any = None,
        batch: bool = False,
        executor: Executor | None = None,
    ) -> Iterator[None]:
        """Evaluates a function's run in this process: after `submit`, `continue_run` or a crash."""
        problem = as_problem(function, variables=variables, batch=batch, constraints=constraints)
        spec, function = self.get(run_id).problem, UserFunction.of(problem)
        with self._serving(spec, function, problem.constraints, executor) as evaluators:
            self._evaluators[run_id], self._variables[run_id] = evaluators, problem.variables
            try:
                yield
            finally:
                self._evaluators.pop(run_id, None)

    def study(
        self,
        run_id: str | None = None,
        *,
        variables: Any = None,
        constraints: Any = None,
        name: str = "",
        request_id: str | None = None,
        **settings: Any,
    ) -> ServedStudy:
        """Makes a study from the keywords of `ltga.engine.Study`, or takes one up by its id.

        Beside an id, `variables` only gives back the caller's own names and objects.
        """
        if run_id is None:
            submission = study_submission(variables, constraints, self._with_starts(settings))
            run_id = self._create(submission, request_id or uuid.uuid4().hex, name)
        elif settings or constraints or name or request_id:
            raise SpecError("a study keeps its settings; `continue_run` changes its limits")
        elif variables is not None:
            self._variables[run_id] = as_problem(print, variables=variables).variables
        get_run, own = partial(self.get, run_id), partial(self._for_caller, run_id)
        return ServedStudy(run_id, self._connection, self._variables.get(run_id), get_run, own)

    def watch(self, run_id: str, after: int = 0) -> Iterator[Update]:
        """The updates numbered above `after`, past and coming, until the run ends."""
        for response in self._connection.watch(
            api.WatchRunRequest(run_id=run_id, after_sequence=after)
        ):
            if response.HasField("update"):
                if evaluators := self._evaluators.get(run_id):
                    evaluators.check()
                yield for_caller(from_message(response.update, Update), self._variables.get(run_id))

    def result(self, run_id: str, *, wait: bool = True, on_update: OnUpdate = None) -> Result:
        """Raises RunError, which holds the best so far, if the run failed."""
        if wait:
            return _unless_failed(
                self._wait(run_id, _listener(on_update, self._evaluators.get(run_id)))
            )
        return _checked(self.get(run_id))

    def get(self, run_id: str) -> Run:
        return self._read_run(self._connection.call("GetRun", api.GetRunRequest(run_id=run_id)))

    def trials(self, run_id: str) -> Trials:
        """Each evaluation so far, of a run that has ended or not."""
        settings = self.get(run_id).settings
        return served_trials(self.endpoint, run_id, settings, self._variables.get(run_id))

    def cancel(self, run_id: str) -> Run:
        """Ends the run, and gives it with its best so far."""
        return self._cancel(run_id, math.inf)

    def continue_run(self, run_id: str, **settings: Any) -> Run:
        """Takes up an ended run under new limits, counted from its beginning. None lifts one."""
        checked = Settings.from_keywords(**settings)
        changes = {name: getattr(checked, name, None) for name in settings}
        request = api.ContinueRunRequest(
            run_id=run_id,
            settings=to_message(changes, spec_pb2.Settings),
            clear=[name for name, value in changes.items() if value is None],
        )
        return from_message(self._connection.call("ContinueRun", request), Run)

    def delete(self, run_id: str) -> None:
        self._connection.call("DeleteRun", api.DeleteRunRequest(run_id=run_id))
        self._variables.pop(run_id, None)

    def runs(self, *, unfinished: bool = False, search: str = "", owner: str = "") -> Iterator[Run]:
        """The newest first, fetched a page at a time.

        Each word of `search` must be in a run's name, owner, problem or state, or begin its id.
        """
        selection = {"unfinished": unfinished, "search": search, "owner": owner}
        request = to_message(selection, api.ListRunsRequest)
        while True:
            page = self._connection.call("ListRuns", request)
            yield from (from_message(run, Run) for run in page.runs)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def plugins(self) -> list[PluginInfo]:
        listed = self._connection.call("ListPlugins", api.ListPluginsRequest())
        return [from_message(plugin, PluginInfo) for plugin in listed.plugins]

    def _cancel(self, run_id: str, patience: float) -> Run:
        request = api.CancelRunRequest(run_id=run_id)
        return self._read_run(self._connection.call("CancelRun", request, patience))

    def _read_run(self, message: Any) -> Run:
        run = from_message(message, Run)
        return replace(run, result=run.result and self._for_caller(run.id, run.result))

    def _for_caller(self, run_id: str, result: Result) -> Result:
        variables = self._variables.get(run_id)
        trials = served_trials(self.endpoint, run_id, result, variables)
        return for_caller(result, variables).with_trials(trials)

    def _wait_or_cancel(self, run_id: str, listener: Listener | None) -> Result:
        """The caller never learns the id, so could neither stop the run nor ask for its best.

        Only what goes wrong on the caller's own side cancels the run, and no fault of the stream.
        """
        try:
            try:
                result = self._wait(run_id, listener, lambda error: self._give_up(run_id, error))
            except KeyboardInterrupt:
                result = _ended(self._cancel(run_id, PARTING_SECONDS))
        except (UnavailableError, LimitError) as error:
            raise type(error)(f"{error}; the server keeps run {run_id}") from None
        return result

    def _give_up(self, run_id: str, error: BaseException) -> None:
        best = None
        with contextlib.suppress(LtgaError):
            best = self._cancel(run_id, PARTING_SECONDS).result
        ours = isinstance(error, LtgaError) and not isinstance(error, RunError)
        if ours and best and best.best_solution:
            failed = replace(best, stop_reason=StopReason.FAILED, error=str(error))
            raise RunError(failed.error, failed.with_trials(best.trials)) from error

    def _wait(
        self,
        run_id: str,
        listener: Listener | None,
        if_listener_fails: Callable[[BaseException], None] = lambda error: None,
    ) -> Result:
        variables = self._variables.get(run_id)
        request = api.WatchRunRequest(run_id=run_id, result_only=listener is None)
        with contextlib.closing(self._connection.watch(request)) as responses:
            while (response := next(responses)).HasField("update") and listener:
                try:
                    listener(for_caller(from_message(response.update, Update), variables))
                except KeyboardInterrupt:
                    raise
                except BaseException as error:
                    if_listener_fails(error)
                    raise
        return self._for_caller(run_id, from_message(response.result, Result))

    def _with_starts(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """With the results of the runs that `warm_start` names."""
        starts = keywords.get("warm_start", ())
        starts = [starts] if isinstance(starts, str) else starts
        if isinstance(starts, list | tuple):
            starts = [_ended(self.get(s)) if isinstance(s, str) else s for s in starts]
        return keywords | {"warm_start": starts}

    def _create(self, submission: Submission, request_id: str, name: str) -> str:
        request = to_message({"request_id": request_id, "name": name}, api.CreateRunRequest)
        request.spec.CopyFrom(submission.message())
        run_id = str(self._connection.call("CreateRun", request).id)
        if submission.variables is not None and not submission.variables.are_plain:
            self._variables[run_id] = submission.variables
        return run_id

    @contextlib.contextmanager
    def _serving(
        self,
        problem: ProblemSpec,
        function: UserFunction,
        constraints: Constraints | None,
        executor: Executor | None,
    ) -> Iterator[PoolEvaluators]:
        from ltga.client.evaluation import serving  # kept off the path of every other call

        if problem.plugin != "remote":
            raise SpecError(f"a run of {problem.plugin!r} takes no evaluators")
        pool = str(problem.parameters.get("pool", "default"))
        with contextlib.ExitStack() as stack:
            if constraints and constraints.computed and constraints.computed.function:
                check = UserFunction(constraints.compute_for_pool, function.variables, batch=True)
                stack.enter_context(serving(self.endpoint, constraints_pool(pool), check))
            yield stack.enter_context(serving(self.endpoint, pool, function, executor=executor))


def _listener(on_update: OnUpdate, evaluators: PoolEvaluators | None) -> Listener | None:
    """Also checks the evaluators, or a run would wait for ever on those that have given up."""
    listener = as_listener(on_update)
    if evaluators is None:
        return listener
    return as_listener([lambda update: evaluators.check(), *filter(None, [listener])])


def _ended(run: Run) -> Result:
    if run.result is None:
        raise StateError(f"run {run.id} is still {run.state}")
    return run.result


def _unless_failed(result: Result) -> Result:
    if result.stop_reason is StopReason.FAILED:
        raise RunError(result.error, result)
    return result


def _checked(run: Run) -> Result:
    return _unless_failed(_ended(run))
