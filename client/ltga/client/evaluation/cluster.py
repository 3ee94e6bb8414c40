"""A Dask cluster as a pool's evaluators."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ltga.client.evaluation.backend import FunctionBackend
from ltga.core.dask_calls import DaskCalls
from ltga.core.dask_client import connect
from ltga.core.errors import SpecError
from ltga.core.function_host import call_by_name, check_function
from ltga.core.text import describe, one_line


@dataclass(frozen=True)
class Cluster:
    calls: DaskCalls
    name: str
    batch: bool
    workers: int | None

    def count(self) -> int:
        """Raises LtgaError once the scheduler is lost."""
        self.calls.poll()
        return self.workers or self.calls.capacity or 1

    def backend(self) -> FunctionBackend:
        return FunctionBackend(partial(call_by_name, self.name), self.batch, self.calls)


@contextlib.contextmanager
def dask_cluster(address: str, name: str, batch: bool, workers: int | None) -> Iterator[Cluster]:
    """The workers import the function. A module in the current folder is sent to them first."""
    with connect(address) as client:
        module = Path(f"{name.partition(':')[0]}.py")
        try:
            if module.is_file():
                client.upload_file(str(module))
            client.run(check_function, name)
        except Exception as error:
            raise SpecError(one_line(f"on the Dask cluster: {describe(error)}")) from None
        yield Cluster(DaskCalls(client.get_executor(pure=False)), name, batch, workers)
