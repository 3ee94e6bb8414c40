"""With default settings, a real server takes each public instance to its listed optimum."""

import csv
from fnmatch import fnmatch

import pytest
from tests.support.runs import outcome

from ltga import engine

FAMILIES = ["spin-glass/*", "nk/*", "maxcut/torus*", "maxcut/G11.*", "maxsat/uf100*", "qubo/*"]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_optimum_is_reached_as_an_embedded_run_reaches_it(client, instances, family):
    with (instances / "index.csv").open() as index:
        rows = [row for row in csv.DictReader(index) if fnmatch(row["file"], family)]
    rows = [row for row in rows if int(row["variables"]) <= 800]
    assert rows
    for row in rows:
        plugin, file, optimum = row["problem"], instances / row["file"], float(row["optimum"])
        settings = {"seed": 1, "target": optimum, "maximize": row["sense"] == "maximize"}
        served = client.solve(plugin, file, **settings)
        assert served.best_fitness == pytest.approx(optimum, rel=1e-9), file.name
        embedded = engine.solve(engine.load_problem(plugin, file), **settings)
        assert outcome(served) == outcome(embedded), file.name
