from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from tests.support.server import wait_until

from ltga.cli.app import ltga as command
from ltga.core.progress import Csv, JsonLines
from ltga.core.text import json_line
from ltga.core.update import Merge
from ltga.engine import Result, SpecError, Study, additive_problem, solve
from ltga.experiments.pictures.interactions import draw_distances, draw_groups
from ltga.experiments.pictures.tree import draw_tree
from ltga.experiments.saved_run import SavedRun

NAMES = ["$x$", "_hidden", r"$\nope{$", "<b>&", "a\\$b", "plain"]
# Variables 0, 2 and 4 must agree, and so must 1, 3 and 5.
PROBLEM = additive_problem(
    {name: [False, True] for name in NAMES},
    [(group, [1, 0, 0, 0, 0, 0, 0, 1.5]) for group in ([0, 2, 4], [1, 3, 5])],
)
SETTINGS = {"algorithm": "ltga", "seed": 1, "max_generations": 1, "report_tree": True}


@pytest.fixture
def plot(tmp_path, monkeypatch):
    """Runs the command here, and gives the picture's texts."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        command.main(["plot", *arguments, "-o", "out.svg"], standalone_mode=False)
        return [node.text for node in ElementTree.parse("out.svg").iterfind(".//{*}text")]

    return run


@pytest.fixture
def updates():
    return []


@pytest.fixture
def result(tmp_path, updates):
    with JsonLines(tmp_path / "_$a$.jsonl") as lines, Csv(tmp_path / "run.csv") as rows:
        result = solve(PROBLEM, on_update=[lines, rows, updates.append], **SETTINGS)
    (tmp_path / "run.json").write_text(json_line(result))
    return result


@pytest.fixture
def drawn(monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    return lambda: figures[-1].axes[0]


def test_convergence_from_every_kind_of_file(plot, result, updates, drawn):
    files = ["run.json", "_$a$.jsonl", "run.csv"]
    command.main(["plot", "convergence", *files], standalone_mode=False)
    assert [line.get_xydata().tolist() for line in drawn().lines[1::2]] == [
        [[u.evaluations, u.best_fitness] for u in history if u.best_fitness is not None]
        for history in (result.history, updates, updates)
    ]


def test_only_a_converged_populations_tree_comes_with_a_warning(plot, result, tmp_path, capsys):
    plot("tree", "run.json")
    assert not capsys.readouterr().err
    ended = solve(PROBLEM, **SETTINGS | {"max_generations": 99, "population": 8})
    (tmp_path / "ended.json").write_text(json_line(ended))
    plot("tree", "ended.json")
    assert "nearly converged" in capsys.readouterr().err


@pytest.mark.parametrize(("old", "new"), [(",", ";"), ('"evaluations"', '"calls"')])
def test_a_csv_file_without_the_columns_names_the_missing_one(result, tmp_path, old, new):
    file = tmp_path / "run.csv"
    saved = file.read_text()
    file.write_text(saved + "  \n")
    assert SavedRun.read(str(file)).history[-1].evaluations == result.evaluations
    file.write_text(saved.replace(old, new))
    with pytest.raises(SpecError, match=r"must name the column (best_fitness|evaluations)"):
        SavedRun.read(str(file))


def test_file_names_stay_text(plot, result):
    assert "_$a$.jsonl" in plot("convergence", "_$a$.jsonl", "--against", "seconds", "--log")


@pytest.mark.parametrize("picture", ["tree", "interactions"])
@pytest.mark.parametrize("source", ["run.json", "_$a$.jsonl"])
def test_names_stay_text_and_linked_ones_lie_together(plot, result, picture, source):
    shown = [text for text in plot(picture, source) if text in NAMES][:6]
    assert {frozenset(shown[:3]), frozenset(shown[3:])} == {
        frozenset(NAMES[::2]),
        frozenset(NAMES[1::2]),
    }


def test_the_heat_map_marks_the_pairs_that_its_labels_name(tmp_path, drawn):
    draw_groups(tmp_path / "a.png", [[0, 3], [0, 3, 4], [1, 2]], list("abcde"), "")
    labels = [label.get_text() for label in drawn().get_xticklabels()]
    cells = drawn().images[0].get_array().filled(0)
    found = {labels[i] + labels[j]: cells[i, j] for i, j in np.argwhere(cells)}
    assert {pair: count for pair, count in found.items() if pair[0] < pair[1]} == {
        "ad": 2, "ae": 1, "de": 1, "bc": 1,
    }  # fmt: skip


def test_runs_on_a_server_ended_or_not(plot, client, server):
    ended = client.submit(PROBLEM, **SETTINGS)
    client.result(ended)
    assert set(NAMES) <= set(plot("tree", ended, "--server", server.address))
    going = client.submit("spin-glass", n=900, max_seconds=3600)
    try:
        wait_until(lambda: (update := client.get(going).progress) and update.best_fitness)
        assert {ended, going} <= set(plot("convergence", ended, going, "--server", server.address))
    finally:
        client.cancel(going)


def test_a_deep_tree(tmp_path, drawn):
    chain = [Merge(0, 1, 0.0), *(Merge(i + 1, 4_999 + i, i) for i in range(1, 4_999))]
    names = list(map(str, range(5_000)))
    draw_tree(tmp_path / "a.png", chain, names, "")
    assert len(drawn().collections[0].get_segments()) == 4_999
    with pytest.raises(SpecError, match="past the limit"):
        draw_distances(tmp_path / "a.png", chain, names, "")


@pytest.mark.parametrize(
    ("picture", "content", "message"),
    [
        ("convergence", "", "no update with a fitness"),
        ("convergence", "hello", "not a run's result"),
        ("convergence", '{"terms": []}', "not a run's result"),
        ("convergence", '{"best_fitness": "high"}', "best_fitness"),
        ("tree", '{"best_fitness": 1}', "--report-tree"),
        ("interactions", '{"best_fitness": 1}', "--report-model"),
        ("tree", '{"best_fitness": 1, "tree": [{"left": 0, "right": 7, "distance": 1}]}', "fit"),
    ],
)
def test_bad_input_is_named(plot, tmp_path, picture, content, message):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(SpecError, match=message):
        plot(picture, "bad.json")


def test_a_result_that_was_indented_can_be_read(result, tmp_path):
    (tmp_path / "pretty.json").write_text(json_line(result).replace(', "', ',\n  "'))
    assert SavedRun.read(str(tmp_path / "pretty.json")) == SavedRun.of(result)


def test_groups_keep_their_names_where_the_best_has_inactive_variables():
    tree, groups = [Merge(0, 1, 0), Merge(2, 3, 1)], [["b", "c"]]
    values = {"a": 0, "c": 1}
    run = SavedRun.of(
        Result(1, [0, 0, 1], "target", 0, best_values=values, tree=tree, interactions=groups)
    )
    assert [[run.group_names[place] for place in group] for group in run.groups] == groups


def test_convergence_is_drawn_from_a_checkpoint(plot):
    result = solve(sum, variables=30, max_evaluations=40, seed=1, checkpoint="run.ltga")
    last = SavedRun.read("run.ltga").history[-1]
    assert (last.evaluations, last.best_fitness) == (40, result.best_fitness)
    assert "run.ltga" in plot("convergence", "run.ltga")
    Study(variables=30, checkpoint="study.ltga").ask()
    with pytest.raises(SpecError, match="ltga view"):
        plot("convergence", "study.ltga")
