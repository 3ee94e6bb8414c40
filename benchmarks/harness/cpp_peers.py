"""Runs already built C++ optimizers, each in its own checkout, and reads the times they report."""

import math
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from harness.instances import TOLERANCE, Instance
from harness.pypi_peers import write_graph
from harness.trial import MISS, Contender, Hit

_NK_SCALE = 100_000  # makes the five decimals of the NK tables integers


def p3(program: Path) -> Contender:
    return _contender("P3", ("trap", "tables", "spin-glass"), partial(_run_p3, program))


def gray_box_p3(program: Path) -> Contender:
    plugins = ("trap", "tables", "spin-glass", "maxcut", "maxsat")
    return _contender("gray-box-P3", plugins, partial(_run_gray_box_p3, program))


def binary_gomea(program: Path, *, conditional: bool) -> Contender:
    plugins = ("trap", "tables", "spin-glass", "maxcut", "maxsat")
    name = "CGOMEA-P3" if conditional else "GOMEA-P3"
    return _contender(name, plugins, partial(_run_binary_gomea, program, conditional))


def _contender(name: str, plugins: tuple[str, ...], run: Callable[..., Hit]) -> Contender:
    def run_in_scratch_folder(instance: Instance, seed: int, limit: float) -> Hit:
        with tempfile.TemporaryDirectory() as folder:
            try:
                return run(instance, seed, limit, Path(folder))
            except subprocess.TimeoutExpired:
                return MISS

    return Contender(name, plugins, run_in_scratch_folder)


def _execute(command: list, limit: float, folder: Path) -> None:
    # The margin lets it load, and finish the iteration in which it reached the target.
    timeout = 1.05 * limit + 0.15
    words = list(map(str, command))
    subprocess.run(words, cwd=folder, timeout=timeout, check=True, stdout=subprocess.DEVNULL)


def _execute_goldman(program: Path, options: dict, limit: float, folder: Path) -> list[list[str]]:
    """The words of each line of its record."""
    options = {"dat_file": "record", "problem_folder": "./", **options}
    pairs = [word for key, value in options.items() for word in (f"-{key}", value)]
    _execute([program, program.parents[1] / "config/default.cfg", *pairs], limit, folder)
    return [line.split() for line in (folder / "record").read_text().splitlines()]


def _run_p3(program: Path, instance: Instance, seed: int, limit: float, folder: Path) -> Hit:
    options = {"experiment": "singlerun", "seed": seed, "length": instance.size}
    if instance.plugin == "trap":
        options |= {"problem": "DeceptiveTrap", "trap_size": instance.trap_size}
    elif instance.plugin == "tables":
        options |= _write_chain(instance, "NearestNeighborNK", folder, lambda value: value)
    else:
        # It wants a ground state in the file, so it reads its own copy of the same instance.
        number = instance.path.stem.rpartition("_")[2]
        files = program.parents[1] / "problem_files"
        own_copy = files / f"IsingSpinGlass_pm_{instance.size}_{number}.txt"
        if float(own_copy.read_text().split()[0]) != instance.target:
            raise ValueError(f"{own_copy} is not {instance.path}")
        options |= {"problem": "IsingSpinGlass", "problem_folder": f"{files}/"}
        options |= {"problem_seed": number}
    heading, *_, (fitness, evaluations) = _execute_goldman(program, options, limit, folder)
    return Hit(float(heading[-1]), int(evaluations)) if float(fitness) >= 1 else MISS


def _run_gray_box_p3(
    program: Path, instance: Instance, seed: int, limit: float, folder: Path
) -> Hit:
    options = {"seed": seed, "length": instance.size, "minutes": limit / 60}
    if instance.plugin == "trap":
        options |= {"problem": "DeceptiveTrap", "trap_size": instance.trap_size}
        target = instance.target
    elif instance.plugin == "tables":
        options |= _write_chain(instance, "NearestNeighborNKQ", folder, _scaled)
        target = _scaled(instance.target)
    elif instance.plugin == "maxsat":
        options |= {"problem": "MAXSAT_File", "sat_file": instance.path}
        header = next(line for line in instance.path.read_text().splitlines() if line[0] == "p")
        target = int(header.split()[-1]) - instance.target
    else:
        edges, target = instance.as_max_cut()
        write_graph(folder / "graph", instance.size, edges, target)
        options |= {"problem": "MAXCUT_File", "cut_file": "graph"}
    fitness, seconds = _execute_goldman(program, options, limit, folder)[-1]
    return Hit(float(seconds)) if int(fitness) >= target else MISS


def _scaled(value: float) -> int:
    return round(value * _NK_SCALE)


def _write_chain(
    instance: Instance, problem: str, folder: Path, number: Callable[[float], float]
) -> dict:
    """An NK chain, unshuffled, as a ring whose wrapping terms are zero. Returns its options."""
    if any(a["variables"][1:] != b["variables"][:-1] for a, b in pairwise(instance.terms)):
        raise ValueError(f"the terms of {instance.path} are not a chain")
    tables = [[number(value) for value in term["table"]] for term in instance.terms]
    k = len(instance.terms[0]["variables"]) - 1
    tables += [[0] * len(tables[0])] * k
    unused_solution = "0" * instance.size
    header = f"0 {unused_solution}\n{number(instance.target)} {unused_solution}"
    path = folder / f"{problem}_{instance.size}_{k}_0.txt"
    np.savetxt(path, tables, "%g", header=header, comments="")
    return {"problem": problem, "k": k}


def _run_binary_gomea(
    program: Path, conditional: bool, instance: Instance, seed: int, limit: float, folder: Path
) -> Hit:
    file, target = instance.path, instance.target
    if instance.plugin == "trap":
        problem = f"1_{instance.trap_size}_{instance.trap_size}"
    elif instance.plugin == "tables":
        problem, file = 2, _write_subfunctions(instance, folder / "terms")
    elif instance.plugin == "spin-glass":
        problem, target = 9, -target / instance.size
    else:
        problem = 3 if instance.plugin == "maxcut" else 8
    target -= TOLERANCE
    options = {"problem": problem, "L": instance.size, "instance": file, "vtr": target}
    options |= {"seed": seed, "time": math.ceil(limit), "folder": "out", "GOM": int(conditional)}
    # The pyramid, a filtered NMI tree, smallest masks first, a single hill climber.
    options |= {"scheme": 2, "FOS": 4, "similarityMeasure": 1, "orderFOS": 1, "hillClimber": 1}
    flags = [f"--{key}={value}" for key, value in options.items()]
    _execute([program, "--donorSearch", *flags], limit, folder)
    last = (folder / "out/elitists.txt").read_text().splitlines()[-1]
    evaluations, milliseconds, fitness, _ = last.split()
    return Hit(int(milliseconds) / 1000, int(evaluations)) if float(fitness) >= target else MISS


def _write_subfunctions(instance: Instance, path: Path) -> Path:
    lines = [f"{instance.size} {len(instance.terms)}"]
    for term in instance.terms:
        width = len(term["variables"])
        lines.append(" ".join(map(str, [width, *term["variables"]])))
        lines += [f'"{entry:0{width}b}" {value}' for entry, value in enumerate(term["table"])]
    path.write_text("\n".join(lines))
    return path
