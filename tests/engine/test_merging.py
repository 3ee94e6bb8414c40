"""Ising models made smaller, against brute force."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.engine import Tables, quick, search_of

from ltga.engine import Term, additive_problem, load_problem, solve
from ltga.engine.driver.snapshot import decode, encode
from ltga.engine.tactics.merging.graph import IsingGraph, contract, tidied
from ltga.engine.tactics.merging.reduction import Reduction
from ltga.engine.tactics.merging.tactic import Merging
from ltga.engine.tactics.tactic import SharedState

seeds = st.integers(0, 2**32)


def every_state(spins):
    return np.array(list(itertools.product([1], *[[1, -1]] * (spins - 1))), np.int8).T


def plain_scores(graph, states):
    return graph.weights @ (states[graph.ends[:, 0]] * states[graph.ends[:, 1]])


def random_graph(rng, edges):
    return tidied(11, rng.integers(11, size=(edges, 2)), rng.integers(-4, 5, edges) * 1.0)


@quick
@given(seeds)
def test_the_graph_has_the_terms_own_differences(seed):
    tables = Tables(seed, [2] * 6, 12, order=2)
    objective = search_of(tables.problem()).objective
    graph, states = IsingGraph.of(objective.couplings), every_state(7)
    for same in graph, IsingGraph.of(graph.couplings()):
        values = [tables((1 - state[1:]) // 2)[0] for state in states.T]
        assert np.ptp(same.scores(states) / objective.scoring.scale - values) == 0


@quick
@given(seeds, st.integers(0, 45))
def test_a_reduction_keeps_the_optimum_and_every_difference(seed, edges):
    graph = random_graph(np.random.default_rng(seed), edges)
    reduction = Reduction.of(graph)
    states = every_state(reduction.core.spins)
    whole = reduction.expand(states)
    assert (whole[reduction.kept] == states).all()
    assert np.ptp(plain_scores(graph, whole) - plain_scores(reduction.core, states)) == 0
    assert plain_scores(graph, whole).max() == plain_scores(graph, every_state(11)).max()


@quick
@given(seeds, st.integers(1, 4))
def test_a_contraction_can_reach_each_parent_and_keeps_every_difference(seed, count):
    rng = np.random.default_rng(seed)
    graph, parents = random_graph(rng, 20), rng.choice(np.int8([1, -1]), (11, count))
    blocks, cut = np.arange(11), IsingGraph(0, graph.ends.copy(), graph.weights.copy())
    lane = search_of(load_problem("spin-glass", n=16)).lanes[0]
    spins, edges = lane.perform(contract, graph, parents, blocks, cut)
    small, states = tidied(spins, cut.ends[:edges], cut.weights[:edges]), every_state(spins)
    scores = plain_scores(graph, parents[:, :1] * states[blocks])
    assert np.ptp(scores - plain_scores(small, states)) == 0
    assert set(plain_scores(graph, parents)) <= set(scores)


@pytest.mark.parametrize("is_tree", [False, True])
def test_a_step_finds_the_optimum_and_its_state_survives_a_snapshot(is_tree):
    """Nothing of a tree is left to anneal."""
    chain = [Term([i, i + 1], [0, 1 + i, 2, -3]) for i in range(30)]
    problem = additive_problem(31, chain) if is_tree else load_problem("spin-glass", n=64)
    proved = solve(problem, seed=1)
    assert proved.stop_reason == "exhausted"
    search, tactic = search_of(problem), Merging()
    tactic.step(search, search.lanes[0], SharedState([]))
    assert abs(search.ledger.best_fitness.value) == abs(proved.best_fitness)
    assert (decode(encode(tactic), Merging).kept == tactic.kept).all()
