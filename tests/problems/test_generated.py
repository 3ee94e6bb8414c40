import numpy as np
import pytest

from ltga.core.errors import LimitError, SpecError
from ltga.engine import load_problem


def scopes(problem):
    return [scope.tolist() for scope in np.split(problem.terms.members, problem.terms.starts[1:-1])]


@pytest.mark.parametrize(("n", "k"), [(3, 1), (6, 3), (10, 5)])
def test_trap_follows_its_definition(landscape, n, k):
    for x, (fitness, _) in landscape(load_problem("trap", n=n, k=k)).items():
        ones = [sum(x[start : start + k]) for start in range(0, n, k)]
        assert fitness == sum(k if u == k else k - 1 - u for u in ones)


def test_a_trap_may_be_wider_than_any_full_table(score):
    problem = load_problem("trap", n=200, k=100)
    assert score(problem, [1] * 100 + [0] * 100) == (199, 0)


@pytest.mark.parametrize("name", ["trap", "nk"])
@pytest.mark.parametrize("disguise", [{"shuffle": True}, {"shift": True}])
def test_a_disguise_moves_the_solutions_and_keeps_the_values(landscape, name, disguise):
    plain = landscape(load_problem(name, n=9, k=3, instance=2))
    moved = landscape(load_problem(name, n=9, k=3, instance=2, **disguise))
    assert moved != plain
    assert sorted(moved.values()) == sorted(plain.values())


def test_a_shift_is_one_xor_mask(landscape):
    plain = landscape(load_problem("trap", n=8, k=4))
    shifted = landscape(load_problem("trap", n=8, k=4, shift=True))
    mask = 1 - np.array(max(shifted, key=shifted.get))
    assert mask.any()
    assert all(plain[tuple(mask ^ x)] == fitness for x, fitness in shifted.items())


def test_wrapped_nk_has_each_bit_with_the_next_k(score):
    problem = load_problem("nk", n=20, k=5)
    assert scopes(problem) == [[(i + j) % 20 for j in range(6)] for i in range(20)]
    tables = problem.terms.values.reshape(20, *[2] * 6)
    assert 0 <= tables.min() < 0.01 < 0.99 < tables.max() < 1
    x = np.random.default_rng(0).integers(2, size=20)
    expected = sum(tables[i][tuple(x[scope])] for i, scope in enumerate(scopes(problem)))
    assert score(problem, x)[0] == pytest.approx(expected)


def test_shuffled_nk_is_a_chain_of_96_terms_on_100_bits():
    chain = scopes(load_problem("nk", n=100, k=5, form="shuffled"))
    order = chain[0] + [scope[-1] for scope in chain[1:]]
    assert chain == [order[i : i + 5] for i in range(96)]
    assert order != sorted(order) == list(range(100))


def test_a_generated_spin_glass_is_a_torus_of_unit_couplings(score):
    problem = load_problem("spin-glass", n=25)
    right = [[i, i // 5 * 5 + (i + 1) % 5] for i in range(25)]
    assert sorted(scopes(problem)) == sorted(right + [[i, (i + 5) % 25] for i in range(25)])
    assert set(problem.terms.values) == {-1, 1}
    assert not problem.maximize
    x = np.random.default_rng(0).integers(2, size=25)
    assert score(problem, x) == score(problem, 1 - x)


@pytest.mark.parametrize("name", ["nk", "spin-glass"])
def test_the_instance_number_alone_picks_the_instance(name):
    first, again, other = (load_problem(name, instance=i).terms.values for i in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("trap", {"n": 12, "k": 5}, "trap: n must be a multiple of k = 5, not 12"),
        ("trap", {"n": 10**9}, "n must be an integer from 1 up to 10,000,000"),
        ("trap", {"size": 10}, "trap has no parameter 'size'; it takes: n, k"),
        ("nk", {"n": 5, "k": 5}, "terms of 6 bits"),
        ("nk", {"k": 0, "form": "shuffled"}, "terms of 0 bits"),
        ("nk", {"form": "ring"}, "one of wrapped, shuffled"),
        ("spin-glass", {"n": 50}, "a square, such as 49 or 64"),
    ],
)
def test_bad_parameters_are_named(name, parameters, message):
    with pytest.raises(SpecError, match=message):
        load_problem(name, **parameters)


def test_tables_past_the_limit_are_refused_before_they_are_made():
    with pytest.raises(LimitError, match="table entries"):
        load_problem("nk", n=10**7, k=24)
