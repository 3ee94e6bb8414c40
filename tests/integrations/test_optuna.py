import math
import pickle
import subprocess
import sys

import optuna
import pytest
from optuna.testing import pytest_samplers
from optuna.trial import TrialState
from tests.support.fronts import GOALS, SPACE, trade_off, true_front

from ltga.integrations.optuna import LtgaSampler
from ltga.integrations.optuna.space import Space

optuna.logging.set_verbosity(optuna.logging.WARNING)


@pytest.mark.slow
class TestOptunasOwnChecks(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: LtgaSampler(seed=1)


def bowl(trial):
    rate = trial.suggest_float("rate", 1e-6, 1, log=True)
    width = trial.suggest_int("width", 0, 5000, step=10)
    share = trial.suggest_float("share", 0, 1, step=0.05)
    return (math.log10(rate) + 4) ** 2 + ((width - 1230) / 1000) ** 2 + (share - 0.35) ** 2


def branching(trial):
    kind = trial.suggest_categorical("kind", ["linear", "tree", None])
    if kind == "tree":
        depth = trial.suggest_int("depth", 1, 3)
        return depth / 10 + sum(trial.suggest_int(f"leaf{i}", 0, 1) for i in range(depth))
    return 2 + trial.suggest_int("power", 0, 2) if kind else 9


def tuned(objective, trials, seed=1, n_jobs=1, **keywords):
    study = optuna.create_study(sampler=LtgaSampler(seed=seed), **keywords)
    study.optimize(objective, trials, n_jobs=n_jobs, catch=ArithmeticError)
    return study


def params_of(study):
    return [trial.params for trial in study.trials]


@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_it_goes_the_studys_way(direction, sign):
    assert sign * tuned(lambda t: sign * bowl(t), 80, direction=direction).best_value < 0.01


def test_a_seed_repeats_a_study():
    first, again, other = (params_of(tuned(bowl, 12, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_threads_share_one_search():
    study = tuned(bowl, 40, n_jobs=4)
    assert {trial.state for trial in study.trials} == {TrialState.COMPLETE}
    assert len(set(map(repr, params_of(study)))) == 40


def test_a_conditional_space_is_covered_without_repeats_and_may_run_out():
    seen = list(map(repr, params_of(tuned(branching, 30))))
    assert len(set(seen[:22])) == 2 + 4 + 8 + 3 + 1


def test_conditions_are_read_from_the_trials():
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(1))
    study.optimize(branching, 60)
    space = Space()
    for trial in study.trials:
        space.observe(trial)
    conditions = space.conditions()
    assert conditions["depth"] == {"kind": ["tree"]}
    assert conditions["power"] == {"kind": ["linear"]}
    assert conditions["leaf2"] == {"depth": [3]}
    assert "kind" not in conditions


def test_a_range_may_depend_on_another_parameter():
    def ordered(trial):
        low = trial.suggest_float("low", 0, 1)
        high = trial.suggest_float("high", low, 2)
        assert low <= high
        return (low - 0.6) ** 2 + (high - 1.1) ** 2

    assert tuned(ordered, 80).best_value < 1e-3


def test_pruned_failed_and_enqueued_trials():
    def troubled(trial):
        value = bowl(trial)
        if trial.params["share"] > 0.7:
            raise OverflowError
        trial.report(value, 0)
        if value > 3:
            raise optuna.TrialPruned
        return value

    study = optuna.create_study(sampler=LtgaSampler(seed=1))
    for fixed in {"share": 1.0}, {"rate": 1.0, "share": 0.0}:
        study.enqueue_trial(fixed)
    study.optimize(troubled, 80, catch=OverflowError)
    assert [trial.state for trial in study.trials[:2]] == [TrialState.FAIL, TrialState.PRUNED]
    assert study.best_value < 0.02


def test_constraints_are_kept():
    def constrained(trial):
        total = sum(trial.suggest_float(name, 0, 1) for name in "abcd")
        trial.set_constraint("least", 3.6 - total)  # which one point in 900 meets
        return total

    assert 3.6 <= tuned(constrained, 80).best_value < 3.75


def test_choices_that_ltga_has_no_list_for():
    def picky(trial):
        trial.suggest_categorical("twice", ["a", "a", 1, 1.0, math.nan])
        return trial.suggest_categorical("many", range(300))

    assert len(tuned(picky, 15).get_trials(states=[TrialState.COMPLETE])) == 15


def test_a_new_sampler_goes_on_from_the_stored_trials():
    def ones(trial):
        return sum(trial.suggest_int(f"bit{i}", 0, 1) for i in range(30))

    study = tuned(ones, 60)
    before = params_of(study)
    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(ones, 6)
    assert not any(params in before for params in params_of(study)[60:])
    assert min(trial.value for trial in study.trials[60:]) <= 5  # of 15 on average


def test_one_sampler_may_serve_two_studies():
    sampler = tuned(branching, 5).sampler
    study = optuna.create_study(sampler=sampler)
    study.optimize(bowl, 8)
    assert params_of(study) == params_of(tuned(bowl, 8))


@pytest.mark.slow
def test_processes_with_one_seed_share_a_storage(tmp_path):
    storage = f"sqlite:///{tmp_path}/study.db"
    study = optuna.create_study(storage=storage, study_name="shared")
    script = f"""
import optuna
from ltga.integrations.optuna import LtgaSampler
storage = optuna.storages.RDBStorage({storage!r}, {{"connect_args": {{"timeout": 900}}}})
study = optuna.load_study(study_name="shared", storage=storage, sampler=LtgaSampler(seed=1))
study.optimize(lambda t: sum((t.suggest_float(x, -1, 2) - 0.3) ** 2 for x in "abc"), 50)
"""
    workers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    assert [worker.wait() for worker in workers] == [0, 0]
    assert len(set(map(repr, params_of(study)))) > 90
    assert study.best_value < 0.02


def test_several_directions_give_the_front_within_the_constraints():
    def objective(trial):
        x = {name: trial.suggest_categorical(name, values) for name, values in SPACE.items()}
        trial.set_constraint("deep", 2 - x["depth"])
        if x["depth"] == 4:
            raise ArithmeticError
        return [trade_off(x)[name] for name in GOALS]

    study = tuned(objective, 24, directions=list(GOALS.values()))
    front = sorted({tuple(trial.values) for trial in study.best_trials})
    assert front == true_front(lambda x: x["depth"] in (2, 3))


def test_more_than_five_directions_are_refused_before_any_work():
    with pytest.raises(ValueError, match="at most 5 objectives, not 6"):
        tuned(lambda trial: [trial.suggest_int("x", 0, 9)] * 6, 1, directions=["minimize"] * 6)
