import itertools
import math
import zlib
from functools import partial

import numpy as np
import pytest
from tests.support.engine import Tables, essence, hidden_traps, search_of
from threadpoolctl import threadpool_limits

from ltga.core.as_problem import as_problem
from ltga.core.spec import ProblemSpec
from ltga.engine import Integer, Term, build_problem, solve
from ltga.engine.accounts.ledger import Stop
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.driver.snapshot import decode, encode
from ltga.engine.model.regression.design import design_of, packed
from ltga.engine.model.regression.screen import best_table, evidence, screen_for
from ltga.engine.model.regression.stepwise import fit_stepwise
from ltga.engine.model.regression.tables import Fit, LeastSquares
from ltga.engine.tactics.regressing import STRICTNESS, Regressing

SIZES = np.array([2, 3, 4, 2, 1, 3, 2], np.int32)


def with_noise(function, deviation):
    """The same for a candidate each time, so that runs repeat."""
    draws = np.random.default_rng(0).normal(0, deviation, 2**16)
    return lambda x: function(x) + draws[zlib.crc32(bytes(x.tolist())) % len(draws)]


def indicators(rows, groups):
    cells = [np.ravel_multi_index(rows[:, group].T, SIZES[list(group)]) for group in groups]
    return np.hstack([np.eye(cell.max() + 1)[cell] for cell in cells])


def unexplained(columns, target):
    return ((target - columns @ np.linalg.lstsq(columns, target)[0]) ** 2).sum()


def test_backfitting_gives_least_squares():
    rng, groups = np.random.default_rng(0), [(0, 1, 2), (1, 2, 5), (3, 5), (6,)]
    rows = rng.integers(SIZES, size=(600, len(SIZES))).astype(np.uint8)
    columns = indicators(rows, groups)
    target = columns @ rng.normal(size=columns.shape[1]) + rng.normal(0, 0.1, len(rows))
    model = LeastSquares(design_of(rows, SIZES), target, [], lambda work: None)
    model.fit(groups)
    assert model.squares == pytest.approx(unexplained(columns, target), rel=0.02)
    assert model.parameters == np.linalg.matrix_rank(columns)


def test_a_table_is_judged_by_what_it_adds_to_least_squares():
    """On every combination once, the screen's orthogonality is exact."""
    rng, known = np.random.default_rng(0), [(1, 2), *((v,) for v in range(len(SIZES)))]
    rows = np.array(list(itertools.product(*map(range, SIZES))), np.uint8)
    old, new = indicators(rows, known), indicators(rows, [*known, (1, 2, 5)])
    target = new @ rng.normal(size=new.shape[1]) + rng.normal(size=len(rows))
    residual = target - old @ np.linalg.lstsq(old, target)[0]
    design, scores = design_of(rows, SIZES), residual / np.linalg.norm(residual)
    screen, group = screen_for(design), np.array([1, 2], np.uint32)
    odds, *found = best_table(design, screen, packed(known), group, scores.astype(np.float32), 99)
    energy = len(rows) * (1 - unexplained(new, scores))
    freedom = np.linalg.matrix_rank(new) - np.linalg.matrix_rank(old)
    assert found == [0b11, 5, 5]
    assert odds + screen.costs[3, 2] == pytest.approx(evidence(energy, freedom), rel=1e-4)


def test_a_good_fit_keeps_no_doubtful_link():
    rng, sizes = np.random.default_rng(0), np.full(60, 2, np.int32)
    rows = rng.integers(2, size=(1500, 60)).astype(np.uint8)
    answers = (rows[:, 1:] == rows[:, :-1]) @ rng.uniform(1, 2, 59) + rng.normal(0, 0.3, 1500)
    fit = partial(fit_stepwise, design_of(rows, sizes), answers, Fit(), bool, lambda work: None)
    assert set(fit(STRICTNESS).tables) == set(itertools.pairwise(range(60))) != set(fit().tables)


@pytest.mark.parametrize("bend", [math.log, lambda value: -1 / value, math.exp])
def test_bent_traps_are_learned(bend):
    traps = hidden_traps(12, 5)
    how = {"variables": 60, "seed": 1, "max_evaluations": 2500}
    assert traps(np.array(solve(lambda x: bend(traps(x)), **how).best_solution)) == 60


@pytest.mark.parametrize("noisy", [False, True])
def test_noisy_traps_are_learned_and_reported(noisy):
    traps, rng = hidden_traps(12, 5), np.random.default_rng(0)
    how = {"variables": 60, "seed": 1, "max_evaluations": 2500, "report_model": True}
    result = solve(lambda x: traps(x) + rng.normal(0, 0.2), noisy=noisy, **how)
    assert traps(np.array(result.best_solution)) == 60
    blocks = np.random.default_rng(0).permutation(60).reshape(12, 5)
    assert result.interactions == sorted(np.sort(blocks).tolist())


def test_many_lanes_take_few_rounds():
    how = {"variables": 100, "target": 100, "seed": 1}
    alone, together = (solve(hidden_traps(20, 5), parallelism=p, **how) for p in (1, 64))
    assert together.stop_reason == "target"
    assert together.evaluations < 1.6 * alone.evaluations


WEIGHTS = np.random.default_rng(0).uniform(-1, 1, 52)
SPOILED = {
    "noise": with_noise(lambda x: WEIGHTS @ x, 0.1),
    "coarse digits": lambda x: float(f"{10_000 + WEIGHTS @ x:.6g}"),
    "whole numbers": lambda x: round(10 * WEIGHTS @ x),
    "nothing but noise": with_noise(lambda x: 0, 1),
}


@pytest.mark.parametrize("name", SPOILED)
@pytest.mark.parametrize("budget", [300, 2000])
def test_no_interaction_is_invented(name, budget):
    how = {"variables": 52, "seed": 1, "max_evaluations": budget, "report_model": True}
    assert solve(SPOILED[name], **how).interactions == []


@pytest.mark.parametrize("maximize", [True, False])
def test_the_model_of_noisy_alphabets_is_in_the_answers_units(maximize):
    sizes = [2, 3, 1, 4, 2] * 5
    tables = Tables(1, sizes, 15, order=2)
    how = {"maximize": maximize, "seed": 1, "max_evaluations": 2000, "report_model": True}
    result = solve(with_noise(lambda x: tables(x)[0], 2), variables=sizes, **how)
    model = build_problem(ProblemSpec("tables", {}, result.model.encode()))
    for solution in np.random.default_rng(0).integers(sizes, size=(10, len(sizes))).tolist():
        fitted = solve(model, warm_start=[solution], max_evaluations=1).best_fitness
        assert fitted == pytest.approx(tables(solution)[0], abs=5)


def test_a_long_range_is_fitted_by_levels():
    space = {f"bit{i}": bool for i in range(20)} | {"a": Integer(0, 99), "b": Integer(0, 99)}
    rng = np.random.default_rng(0)

    def score(options):
        a, b = (options[name] / 50 - 1 for name in "ab")
        return 5 * a * b + sum(options[f"bit{i}"] for i in range(20)) + rng.normal(0, 0.2)

    result = solve(score, variables=space, seed=1, max_evaluations=4000, report_model=True)
    assert result.interactions == [["a", "b"]]


@pytest.mark.parametrize("way", ["violation", "failure", "known"])
def test_the_proposals_keep_clear_of_what_is_forbidden(way):
    """The best of two traps may not be had together, which costs 1."""
    traps, rng = hidden_traps(12, 5), np.random.default_rng(0)
    order, shift = rng.permutation(60), rng.integers(2, size=60)
    pair, noisy = order[[0, 5]], with_noise(traps, 0.1)
    table = np.outer(*np.eye(2)[1 - shift[pair]])

    def score(x):
        is_broken = table[tuple(x[pair])]
        return math.nan if is_broken and way == "failure" else (noisy(x), is_broken)

    known = [Term(pair.tolist(), violations=table)] if way == "known" else []
    result = solve(score, variables=60, constraints=known, seed=1, max_evaluations=3000)
    assert traps(np.array(result.best_solution)) == 59


def test_blas_threads_do_not_change_a_run():
    function, results = with_noise(hidden_traps(20, 4), 0.2), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(essence(solve(function, variables=80, seed=1, max_evaluations=1500)))
    assert results[0] == results[1]


@pytest.fixture(scope="module")
def learned():
    search = search_of(as_problem(with_noise(hidden_traps(13, 4), 0.1), variables=52))
    search.ledger.extend(2500)
    portfolio = Portfolio.begin(search, [])
    with pytest.raises(Stop):
        portfolio.advance(search)
    return search, portfolio


def test_the_fit_shapes_the_linkage_trees(learned):
    search, portfolio = learned
    rng = np.random.default_rng(0)
    blocks = np.sort(rng.permutation(52).reshape(13, 4)).tolist()
    unrelated = rng.integers(2, size=(30, 52)).astype(np.uint8)
    tree = search.linkage.learn_aside(unrelated, rng, portfolio.shared.pyramid.links)
    order, starts, ends = tree.top_down()
    nodes = [sorted(order[start:end].tolist()) for start, end in zip(starts, ends, strict=True)]
    assert all(block in nodes for block in blocks)


def test_a_snapshot_holds_the_fit(learned):
    search, portfolio = learned
    fits = [
        tactic.learned_terms(search).terms.values
        for each in (portfolio, decode(encode(portfolio), Portfolio))
        for tactic in each.tactics
        if isinstance(tactic, Regressing)
    ]
    assert np.array_equal(*fits)
