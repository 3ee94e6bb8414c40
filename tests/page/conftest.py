import pytest
from tests.support.page import Site
from tests.support.server import ServerProcess


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    """A server with a page, shared by these tests."""
    with ServerProcess(tmp_path_factory.mktemp("page"), web="127.0.0.1:0", cores=2) as running:
        yield running


@pytest.fixture(scope="package")
def site(host):
    return Site.of(host)
