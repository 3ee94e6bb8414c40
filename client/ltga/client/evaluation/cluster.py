"""A Dask cluster as a pool's evaluators: one for each of its threads."""

import contextlib
import functools
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path

from ltga.client.evaluation.backend import FunctionBackend
from ltga.core.dask_client import connect
from ltga.core.errors import LtgaError, SpecError
from ltga.core.executor import worker_count
from ltga.core.function_host import call_by_name, check_function
from ltga.core.text import describe, one_line


class Cluster:
    def __init__(self, executor: Executor, name: str, batch: bool) -> None:
        self._executor = executor
        self._function = functools.partial(call_by_name, name)
        self._batch = batch

    def threads(self) -> int:
        """At least one, so that a cluster which grows on demand sees some."""
        try:
            return worker_count(self._executor) or 1
        except Exception as error:
            raise LtgaError(one_line(f"lost the Dask scheduler: {describe(error)}")) from None

    def backend(self) -> FunctionBackend:
        return FunctionBackend(self._function, self._batch, self._executor)


@contextlib.contextmanager
def dask_cluster(address: str, name: str, batch: bool) -> Iterator[Cluster]:
    """The workers import the function. A module in the current folder is sent to them first."""
    with connect(address) as client:
        module = Path(f"{name.partition(':')[0]}.py")
        try:
            if module.is_file():
                client.upload_file(str(module))
            client.run(check_function, name)
        except Exception as error:
            raise SpecError(one_line(f"on the Dask cluster: {describe(error)}")) from None
        yield Cluster(client.get_executor(pure=False), name, batch)
