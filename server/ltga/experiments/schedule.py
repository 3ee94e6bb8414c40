"""Works through experiments, so that whatever is finished at any moment is a smaller one."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from functools import partial
from itertools import chain
from typing import Any

from ltga.core.errors import LtgaError
from ltga.core.text import describe
from ltga.experiments.design import Design
from ltga.experiments.findings import Cell, Findings, all_examples, cells_of
from ltga.experiments.store import Store, Task, answer_under, key_of
from ltga.experiments.tasks import Trial
from ltga.experiments.workers import Workers

CHECK_SECONDS = 1.0


def complete(
    designs: Sequence[Design], store: Store, workers: Workers, on_done: Callable[[Cell], None]
) -> None:
    """Runs what the store lacks. Every problem gets the same share of its instances done."""
    queue, findings = _Queue(store, workers), Findings(store)

    def advance(cell: Cell) -> None:
        task = findings.next_task(cell)
        queue.add(task, lambda: on_done(cell) if isinstance(task, Trial) else advance(cell))

    for example in chain.from_iterable(map(all_examples, designs)):
        queue.add(example, lambda: None)
        queue.drain_to(workers.window - 1)
    queue.drain_to(0)
    cells = [cell for design in designs for cell in cells_of(design)]
    for cell in sorted(cells, key=lambda cell: cell.instance / cell.family.instances):
        advance(cell)
        queue.drain_to(workers.window - 1)
    queue.drain_to(0)


class _Queue:
    """Runs each task once, however many wait for it."""

    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._workers = store, workers
        self._running: dict[Future[Any], Task] = {}
        self._waiting: dict[bytes, list[Callable[[], None]]] = {}

    def add(self, task: Task, then: Callable[[], None]) -> None:
        if (key := key_of(task)) in self._waiting:
            self._waiting[key].append(then)
        elif self._store.get(task) is not None:
            then()
        else:
            self._running[self._workers.submit(partial(answer_under, key, task))] = task
            self._waiting[key] = [then]

    def drain_to(self, count: int) -> None:
        while len(self._running) > count:
            if not (done := wait(self._running, CHECK_SECONDS, FIRST_COMPLETED).done):
                self._workers.check()
            for future in done:
                task = self._running.pop(future)
                self._store.put(task, _answer(task, future))
                for then in self._waiting.pop(key_of(task)):
                    then()


def _answer(task: Task, future: Future[Any]) -> Any:
    place = f"{task.case.plugin} {task.case.parameters}"
    try:
        return future.result()
    except (BrokenExecutor, CancelledError):  # no fault of this task's
        raise
    except LtgaError as error:
        raise type(error)(f"{place}: {error}") from None
    except Exception as error:
        raise LtgaError(f"{place}: {describe(error)}") from None
