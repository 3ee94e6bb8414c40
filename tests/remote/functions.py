"""What the tests evaluate. As a program, it speaks the line protocol: functions.py FUNCTION"""

import json
import os
import signal
import sys
import time


def trap(bits):
    blocks = (int(sum(bits[start : start + 4])) for start in range(0, len(bits), 4))
    return sum(4 if ones == 4 else 3 - ones for ones in blocks)


def traps(rows):
    return [trap(row) for row in rows]


def slow_trap(bits):
    time.sleep(0.003)
    return trap(bits)


def is_cursed(bits):
    return list(bits[:4]) == [1, 0, 1, 0]


def raises(bits):
    if is_cursed(bits):
        raise ValueError("the mesh is\n\x1b[31mtangled")
    return trap(bits)


def crashes(bits):
    if is_cursed(bits):
        print("the solver diverged", file=sys.stderr)
        os.kill(os.getpid(), signal.SIGABRT)
    return trap(bits)


def hangs(bits):
    if is_cursed(bits):
        print("hanging", file=sys.stderr)
        time.sleep(3600)
    return trap(bits)


hook = None


def hooked(bits):
    """Pickled by its name, so a worker in the test's own process calls the test's `hook`."""
    return hook(bits)


NAMED = {
    "codec": ["gzip", "zstd", "né"],
    "cache": "bool",
    "threads": {"min": 2, "max": 8, "step": 2},
}
NAMED_BEST = {"codec": "né", "cache": True, "threads": 6}


def configuration(values):
    fitness = values["threads"] - len(values["codec"]) + (values["cache"] is True)
    return {"fitness": fitness, "violation": max(0, values["threads"] - 6)}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(globals()[sys.argv[1]](json.loads(line))))
