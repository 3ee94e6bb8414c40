import pytest

from ltga.engine import load_problem


@pytest.fixture(scope="module")
def glass():
    return load_problem("spin-glass", n=900)
