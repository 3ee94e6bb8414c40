import csv

import pytest
from tests.cli.conftest import ltga  # noqa: F401

TINY = """
title = "Tiny"
runs = 3

[[problems]]
label = "trap"
plugin = "trap"
parameters = { k = 4 }
sizes = { quick = [12, 24], full = [12, 24, 48, 96] }
instances = { quick = 2, full = 6 }

[[methods]]
label = "pairwise"
settings = { algorithm = "ltga" }

[[methods]]
label = "learned"
settings = { algorithm = "ltga", metric = "learned" }
training = { instances = 2, settings = { algorithm = "ltga", max_generations = 1 } }

[[methods]]
label = "ils"
settings = { algorithm = "ils", black_box = true, max_evaluations = 2000 }

[tree]
plugin = "trap"
parameters = { n = 12, k = 4 }
settings = { algorithm = "gom", max_generations = 1 }
"""


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"


@pytest.fixture
def table(tmp_path):
    """Reads a CSV file under the scratch folder, leaving out what depends on the clock."""

    def read(name):
        with (tmp_path / name).open(newline="") as stream:
            rows = list(csv.DictReader(stream))
        return [{key: row[key] for key in row if key != "cpu_seconds"} for row in rows]

    return read
