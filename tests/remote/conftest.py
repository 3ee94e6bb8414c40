import contextlib
import uuid

import pytest
from tests.remote.evaluators import Evaluate


@pytest.fixture
def pool():
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def stack():
    with contextlib.ExitStack() as entered:
        yield entered


@pytest.fixture
def evaluate(server, pool, stack, tmp_path):
    """Starts `ltga evaluate` with these arguments, by default on the shared server."""

    def start(*arguments, address=None, **options):
        log = tmp_path / f"{uuid.uuid4().hex}.log"
        process = Evaluate(log, pool, "--server", address or server.address, *arguments, **options)
        return stack.enter_context(process)

    return start
