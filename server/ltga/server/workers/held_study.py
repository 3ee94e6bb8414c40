"""Inside a worker: the engine's `Study`, called by messages."""

from ltga.client.messages import from_message, to_message
from ltga.client.outcomes import read_outcome
from ltga.core.answers import told_answer
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.problem import Problem
from ltga.core.result import StopReason
from ltga.core.settings import Settings
from ltga.core.trials.sequence import Trial
from ltga.core.update import Update
from ltga.engine import Study
from ltga.server.workers import protocol
from ltga.server.workers.sender import UpdateSender
from ltga.v1 import run_pb2
from ltga.v1 import study_pb2 as api


def study_settings(problem: Problem, settings: Settings) -> Settings:
    """Checked, and with the study's own choices."""
    if problem.constraints and problem.constraints.computed:
        raise SpecError("a served study takes only constraints that fit a table, or have weights")
    return Study(problem, **vars(settings)).settings


class HeldStudy:
    def __init__(self, problem: Problem, settings: Settings, request: protocol.OpenStudy) -> None:
        self._updates = UpdateSender(lambda progress: None)  # They go with each reply.
        self._study = Study(
            problem,
            checkpoint=request.checkpoint,
            on_update=self._updates.add,
            reported=from_message(run_pb2.Update.FromString(request.reported), Update),
            **vars(settings),
        )

    def close(self) -> None:
        self._study.close()

    def answer(self, request: protocol.Ask | protocol.Recall | protocol.Tell) -> protocol.Served:
        match request:
            case protocol.Ask():
                return self._ask(request)
            case protocol.Recall():
                return self._recall(request)
        return self._tell(request)

    def _ask(self, request: protocol.Ask) -> protocol.Served:
        leased = set(request.leased)
        # One that a crash has left without a lease is given again too.
        trials = [trial for trial in self._study.pending if trial.id not in leased][: request.count]
        return self._asked([*trials, *self._study.ask(request.count - len(trials))])

    def _recall(self, request: protocol.Recall) -> protocol.Served:
        pending = {trial.id: trial for trial in self._study.pending}
        ids = pending.keys() if request.ids is None else pending.keys() & request.ids
        return self._asked([pending[id_] for id_ in sorted(ids)])

    def _tell(self, request: protocol.Tell) -> protocol.Served:
        message = api.TellRequest.FromString(request.message)
        told: dict[int, Answer] = {}
        added = []
        for number, outcome in enumerate(message.outcomes):
            try:
                subject, answer = read_outcome(outcome)
                told_answer(answer, self._study.objectives)
                if not isinstance(subject, int):
                    self._study.problem.variables.solution_of(subject)
                    added.append((subject, answer))
                elif repr(told.setdefault(subject, answer)) != repr(answer):
                    raise SpecError(f"trial {subject} has two different outcomes")
            except SpecError as error:
                raise SpecError(f"outcomes[{number}]: {error}") from None
        self._study.tell(told)
        response = api.TellResponse()
        response.added.extend(_message(self._study.add(*each)) for each in added)
        if message.report_result:
            response.result.CopyFrom(to_message(self._study.result(), run_pb2.Result))
        return self._served(response)

    def _asked(self, trials: list[Trial]) -> protocol.Served:
        return self._served(api.AskResponse(trials=map(_message, trials)))

    def _served(self, response: api.AskResponse | api.TellResponse) -> protocol.Served:
        reason, result = self._study.stop_reason, None
        response.stop_reason = to_message({"stop_reason": reason}, api.AskResponse).stop_reason
        if reason is StopReason.TARGET or (reason and not self._study.pending):
            result = to_message(self._study.result(), run_pb2.Result).SerializeToString()
        return protocol.Served(response.SerializeToString(), self._updates.take(), result)


def _message(trial: Trial) -> api.AskedTrial:
    fields = {"id": trial.id, "solution": trial.solution, "values": trial.values}
    return to_message(fields, api.AskedTrial)
