"""A Dask cluster as a pool's evaluators: one for each of its threads."""

import contextlib
import functools
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from ltga.client.evaluation.backend import FunctionBackend
from ltga.core.dispatch.batch import one_line
from ltga.core.errors import LtgaError, SpecError
from ltga.core.executor import worker_count
from ltga.core.function import describe
from ltga.core.function_host import call_by_name, check_function

CONNECT_SECONDS = 10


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
    try:
        import distributed
    except ImportError:
        raise SpecError("--dask needs Dask: pip install distributed") from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SpecError(one_line(f"cannot reach a Dask scheduler at {address}: {error}")) from None
    with client:
        module = Path(f"{name.partition(':')[0]}.py")
        try:
            if module.is_file():
                client.upload_file(str(module))
            client.run(check_function, name)
        except Exception as error:
            raise SpecError(one_line(f"on the Dask cluster: {describe(error)}")) from None
        yield Cluster(client.get_executor(pure=False), name, batch)
