import contextlib
import itertools
import signal
from pathlib import Path

import pytest
from tests.support.server import ServerProcess

INSTANCES = Path(__file__).resolve().parents[2] / "shared" / "instances"


def pytest_configure():
    """A background job ignores SIGINT, and nohup SIGHUP, and so would every process that tests
    start. A signal that has a handler goes back to its default in a new program."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(scope="session")
def instances():
    if not INSTANCES.is_dir():
        pytest.skip("needs the public instances in ../shared/instances")
    return INSTANCES


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by all tests, so cancel any endless run that you start on it."""
    with ServerProcess(tmp_path_factory.mktemp("server"), cores=2) as running:
        yield running


@pytest.fixture
def client(server):
    with server.client() as connected:
        yield connected


@pytest.fixture
def start_server(tmp_path):
    """Starts a server for this test alone, from the keywords of ServerOptions and `env`."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            ServerProcess(tmp_path / f"server{next(numbers)}", **options)
        )
