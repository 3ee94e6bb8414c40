"""A run's trials, a page at a time, from its checkpoint."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ltga.core.errors import LtgaError, SpecError
from ltga.core.log.file import CheckpointFile
from ltga.core.log.reading import StoredLog
from ltga.core.trials.sequence import Trial
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import run_pb2

PAGE_BYTES = 2**21  # within the 4 MiB that gRPC clients accept by default


def page(checkpoint: Path, start: int, size: int, top: int, front: bool) -> api.ListTrialsResponse:
    """From the id `start` on, or from that place among the `top` best or the front."""
    if not checkpoint.exists():
        return api.ListTrialsResponse()
    try:
        with CheckpointFile(checkpoint, writes=False) as file, file.transaction():
            log = StoredLog(file)
            if top or front:
                chosen = log.front() if front else log.top(top)
                return _filled(islice(enumerate(chosen), start, None), size)
            return _filled(((trial.id, trial) for trial in log.since(start)), size)
    except SpecError as error:  # which is no fault of the request
        raise LtgaError(str(error)) from None


def _filled(trials: Iterator[tuple[int, Trial]], size: int) -> api.ListTrialsResponse:
    response, taken = api.ListTrialsResponse(), 0
    for count, (place, trial) in enumerate(trials):
        several = trial.fitness if isinstance(trial.fitness, tuple) else ()
        message = run_pb2.Trial(
            id=trial.id,
            solution=trial.solution,
            values_json="" if trial.values is None else json.dumps(trial.values),
            fitness=several[0] if several else trial.fitness,
            fitness_values=several,
            violation=trial.violation,
            error=trial.error,
            extras_json="" if trial.extras == {} else json.dumps(trial.extras),
            duration=trial.duration,
        )
        taken += message.ByteSize()
        if count == size or (count and taken > PAGE_BYTES):
            response.next_page_token = str(place)
            break
        response.trials.append(message)
    return response
