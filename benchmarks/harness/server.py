"""A real server to measure against: the one that the tests use."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))
from tests.support.page import Site
from tests.support.runs import ENDLESS, SMALL, wait_for_evaluations
from tests.support.server import ServerProcess

__all__ = ["ENDLESS", "SMALL", "ServerProcess", "Site", "wait_for_evaluations", "warm_server"]


@contextlib.contextmanager
def warm_server(**options: object) -> Iterator[ServerProcess]:
    with tempfile.TemporaryDirectory() as folder, ServerProcess(folder, **options) as server:
        for _ in range(20):
            server.client().solve(**SMALL)
        yield server
