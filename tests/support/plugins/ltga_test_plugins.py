"""A problem plugin that goes wrong on request. Every test server has it installed."""

import ctypes
import itertools
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from ltga.core.parameter import Parameter
from ltga.core.problem import Problem
from ltga.core.variables import Variables
from ltga.engine import ProblemPlugin


def segfault():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


def hang():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    sum(itertools.repeat(0))  # never lets go of the GIL


def eat_memory():
    hoard = []
    while len(hoard) < 200:
        hoard.append(b"x" * 10_000_000)
        time.sleep(0.002)
    time.sleep(600)


def interrupt():
    raise KeyboardInterrupt


FAULTS = {
    "interrupt": interrupt,
    "segfault": segfault,
    "hang": hang,
    "memory": eat_memory,
    "exit": lambda: os._exit(3),
    "kill": lambda: os.kill(os.getpid(), 9),
}


def build(fault, after, holds_mb, built_once):
    if after is None:
        FAULTS[fault]()
    calls, held = itertools.count(), b"x" * (holds_mb * 2**20)
    while built_once and not Path(built_once).exists():
        time.sleep(0.01)

    def fitness(values, held=held):
        if next(calls) >= after:
            FAULTS[fault]()
        time.sleep(0.01)
        return sum(values.values())

    return Problem(Variables.parse({f"x{i}": [10, 20] for i in range(200)}), function=fitness)


faulty = ProblemPlugin(
    "Goes wrong.",
    build,
    (
        Parameter("fault", str, "How.", required=True, choices=tuple(FAULTS)),
        Parameter("after", int, "After how many calls of 10 ms. By default, while it is built."),
        Parameter("holds_mb", int, "Memory that it takes as it is built, and keeps.", 0),
        Parameter("built_once", str, "A file for which the building waits."),
    ),
)
