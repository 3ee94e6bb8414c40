import csv
import json
import signal
from pathlib import Path

import pytest

from ltga.engine import load_problem, solve

NK = "solve nk -p n=200 --black-box"


def test_options_mean_what_the_python_keywords_do(ltga):
    answer = ltga.json(f"{NK} --seed 3 --max-evaluations 700 --minimize")
    settings = {"black_box": True, "seed": 3, "max_evaluations": 700, "maximize": False}
    expected = solve(load_problem("nk", n=200), **settings)
    for key in ("best_fitness", "best_solution", "evaluations", "stop_reason", "seed"):
        assert answer[key] == getattr(expected, key)


def test_a_file_is_solved_and_only_the_answer_is_on_stdout(ltga):
    (ltga.folder / "n=3.txt").write_text("3 2\n1 2 1\n2 3 1.5\n")
    (ltga.folder / "maxcut").touch()  # neither name may be taken for a slip
    done = ltga("solve maxcut n=3.txt --target 99 --max-evaluations 50")
    solution, summary = done.stdout.splitlines()
    assert solution in ("0 1 0", "1 0 1")
    assert summary.startswith("best fitness 2.5 after")
    assert "best " in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("slove", "one of solve, "),
        ("solve", "PROBLEM"),
        ("solve trap --sed 1", "--seed"),
        ("solve trap --algorithm best", "one of pyramid, ltga"),
        ("solve trap --max-evaluations 0", "--max-evaluations must be an integer from 1"),
        ("solve trap --target nan", "--target must be a finite number"),
        ("solve trap -p 100", "KEY=VALUE"),
        ("solve trap -p size=5", "no parameter 'size'"),
        ("solve maxcut absent.txt", "cannot read absent.txt"),
        ("solve cut.json", "name the problem before its file cut.json"),
        ("solve cut.json tables", "name the problem before its file cut.json"),
        ("solve trap n=100", "-p n=100"),
        ("solve trap n=100 k=5", "a parameter needs -p"),
        ("solve remote -p variables=5 python score.py", "a program needs --"),
        ("solve trap --warm-start cut.json", "cut.json: "),
        ("solve trap --interactions cut.json", "cut.json: "),
        ("solve trap --workers 2", "-- COMMAND"),
        ("solve trap -- cat", "the problem remote"),
        ("solve remote -p variables=5", "-- COMMAND"),
        ("solve trap --tls", "--server"),
        ("solve trap --csv absent/log.csv", "cannot write absent/log.csv"),
        ("solve trap --model-file absent/model.json", "no folder absent"),
        ("solve tables cut.json --csv ./cut.json", "would write over"),
        ("solve trap --csv - --json", "stdout"),
    ],
)
def test_bad_input_gets_one_line(ltga, arguments, cause):
    (ltga.folder / "cut.json").write_text("[[0, 1")
    done = ltga(arguments, status=2)
    (line,) = done.stderr.splitlines()
    assert line.startswith("error: ")
    assert cause in line
    assert not done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_gives_the_best_so_far(ltga, endless, number):
    process = ltga.start(f"solve {endless} --json")
    next(line for line in process.stderr if line.startswith("best"))
    process.send_signal(number)
    answer = json.load(process.stdout)
    assert process.wait() == 130
    assert answer["stop_reason"] == "cancelled"
    assert len(answer["best_solution"]) == 900


def test_a_closed_pipe_ends_the_run_quietly(ltga, endless):
    process = ltga.start(f"solve {endless} --quiet --jsonl -")
    assert json.loads(process.stdout.readline())["sequence"] == 1
    process.stdout.close()
    assert process.wait() == 141
    assert process.stderr.read() == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_costs_the_progress_file_but_not_the_run(ltga):
    done = ltga(f"{NK} --max-evaluations 500 --json --quiet --jsonl /dev/full")
    assert json.loads(done.stdout)["evaluations"] == 500
    (warning,) = done.stderr.splitlines()
    assert "/dev/full: No space left" in warning


def test_a_checkpoint_continues_to_the_uninterrupted_result(ltga):
    command = f"{NK} --checkpoint run --csv rows --jsonl lines --max-evaluations"
    (ltga.folder / "rows").write_text("of another run\n")
    seed = ltga.json(f"{command} 300")["seed"]
    continued = ltga.json(f"{command} 900")
    rows = csv.DictReader((ltga.folder / "rows").read_text().splitlines())
    lines = map(json.loads, (ltga.folder / "lines").read_text().splitlines())
    for updates in (rows, lines):
        assert {int(update["evaluations"]) for update in updates} >= {1, 300, 900}
    whole = solve(load_problem("nk", n=200), black_box=True, max_evaluations=900, seed=seed)
    assert (continued["seed"], continued["best_solution"]) == (seed, whole.best_solution)


@pytest.mark.parametrize(
    "start", [[1] * 50, [[[1] * 50, 50]], {"stop_reason": "target", "best_solution": [1] * 50}]
)
@pytest.mark.slow
def test_a_warm_start_is_the_first_candidate(ltga, start):
    (ltga.folder / "start.json").write_text(json.dumps(start))
    answer = ltga.json("solve trap -p n=50 --black-box --max-evaluations 1 --warm-start start.json")
    assert answer["best_fitness"] == 50


def test_interactions_shape_the_tree(ltga):
    (ltga.folder / "groups.json").write_text("[[0, 3], [1, 2]]")
    answer = ltga.json(
        "solve remote -p variables=4 --algorithm gom --population 8 --max-generations 1 --noisy "
        "--seed 1 --metric structure --interactions groups.json --report-tree",
        *ltga.program("sum(x)"),
    )
    pairs = [sorted([merge["left"], merge["right"]]) for merge in answer["tree"][:2]]
    assert sorted(pairs) == [[0, 3], [1, 2]]


@pytest.mark.slow
def test_the_learned_model_is_an_instance_with_the_same_optimum(ltga):
    ltga("solve trap -p n=50 --black-box --max-evaluations 20000 --seed 1 --model-file model.json")
    assert ltga.json("solve tables model.json")["best_solution"] == [1] * 50


@pytest.mark.slow
def test_workers_do_not_change_the_result_at_equal_parallelism(ltga):
    program = ltga.program("sum(a != b for a, b in zip(x, x[1:]))")
    run = "solve remote -p variables=40 --max-evaluations 200 --seed 1"
    one = ltga.json(f"{run} --parallelism 6", *program)
    two = ltga.json(f"{run} --workers 2", *program)
    assert one["best_solution"] == two["best_solution"]


def test_an_infeasible_best_has_its_own_status(ltga):
    program = ltga.program("{'fitness': sum(x), 'violation': 1 + sum(x)}")
    answer = ltga.json("solve remote -p variables=3", *program, status=3)
    assert (answer["feasible"], answer["best_solution"]) == (False, [0, 0, 0])


def test_a_failed_run_names_the_cause(ltga):
    program = ltga.program("{'error': 'no licence'}")
    done = ltga("solve remote -p variables=30 --json", *program, status=1)
    assert json.loads(done.stdout)["stop_reason"] == "failed"
    assert "no licence" in done.stderr.splitlines()[-1]
