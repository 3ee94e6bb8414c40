"""A study's variables and settings in its checkpoint, and what happens when they change."""

from typing import Any

import msgspec

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.log.calls import Calls, Description, Restate
from ltga.core.log.carrying import Carrier
from ltga.core.log.file import CheckpointFile
from ltga.core.log.log import Log
from ltga.core.log.records import Edition
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.core.space_file import read_space, write_space
from ltga.core.start import Start
from ltga.core.trials.entry import Entry

ELSEWHERE = "caller"  # stands for a pool, where only the caller has a function
KEPT_OF_A_RUN = "seed", "maximize", "noisy"


def stored_problem(description: Description) -> Problem:
    variables, constraints, _ = read_space(description.space.decode())
    return Problem(variables, pool=ELSEWHERE, constraints=constraints)


def stored_keywords(file: CheckpointFile, description: Description | None) -> dict[str, Any]:
    """The settings of the study, or what a study keeps of a run's."""
    if description:
        return description.settings
    identity = file.load("identity", dict[str, Any]) or {}
    kept = {name: identity[name] for name in KEPT_OF_A_RUN if name in identity}
    editions = file.load("editions", list[Edition])
    return kept | {"objectives": editions[-1].objectives} if editions else kept


def describe(problem: Problem, settings: Settings) -> Description:
    variables, constraints = problem.variables, problem.constraints
    names = variables.plain_names or range(len(variables))

    def plain(start: Start) -> list[Any]:
        row = variables.solution_of(start.solution).tolist()
        solution = variables.plain_values(values) if (values := variables.values_of(row)) else row
        fitness = start.fitness if settings.objectives else start.fitness and float(start.fitness)
        return [solution, fitness, float(start.violation)]

    keywords = vars(settings) | {
        "warm_start": list(map(plain, settings.warm_start)),
        "interactions": [
            [names[member] for member in variables.members(dict.fromkeys(group))]
            for group in settings.interactions
        ],
    }
    space = write_space(variables, constraints and constraints.computed_by(ELSEWHERE))
    return Description(space, keywords)


def store(file: CheckpointFile, calls: Calls, problem: Problem, settings: Settings) -> str:
    """Takes over a run's log, or carries the trials over to wider ranges. Gives the study's key."""
    stored, description = file.load("study", Description), describe(problem, settings)
    editions = file.load("editions", list[Edition]) or []
    now = Edition.of(problem.variables, settings)
    if editions:
        _refuse_change(file, editions[-1], now)
    is_changed = bool(editions) and editions[-1].variables != now.variables
    with file.transaction():
        if stored and not is_changed:
            description.key = stored.key
        else:
            log = Log(file, max(len(editions) - 1, 0))
            present = calls.present() if stored else Restate(list(log.entries()), {}, log.next_id)
            if is_changed:
                present = _carried(file, present, Carrier(editions[-1].parsed_variables(), problem))
                log.seal(before=log.next_id)
                file.replace_recent(present.told)
                editions.append(now)
            calls.append(present, file)
        records = {"study": description, "editions": [*editions[:-1], now]}
        encoded = {name: msgspec.msgpack.encode(record) for name, record in records.items()}
        file.write({**encoded, "fingerprint": None})  # A run's search cannot be replayed now.
    return description.key


def _refuse_change(file: CheckpointFile, before: Edition, now: Edition) -> None:
    if not before.variables:
        raise SpecError(f"the checkpoint {file.path} holds no trials that a study could take over")
    for name, old, new in (
        ("set of objectives", list(before.objectives.items()), list(now.objectives.items())),
        ("direction", before.maximize, now.maximize),
        ("objective_version", before.version or now.version, now.version or before.version),
    ):
        if old != new:
            raise SpecError(f"the checkpoint {file.path} has another {name}; name a new file")


def _carried(file: CheckpointFile, present: Restate, carrier: Carrier) -> Restate:
    """With no function to ask, what an added variable was before cannot be found out."""
    pending = [Entry(id_, row, Answer(0.0)) for id_, row in present.pending.items()]
    if carrier.is_possible and len(carrier.fillings) == 1:
        told, pending = list(carrier.carry(present.told)), list(carrier.carry(pending))
        if len(pending) == len(present.pending):
            return Restate(told, {entry.id: entry.candidate for entry in pending}, present.next_id)
    raise SpecError(
        f"the checkpoint {file.path} has other variables. A study's ranges may change, as long as "
        "they hold its pending trials; for other variables, `add` its trials to a new study"
    )
