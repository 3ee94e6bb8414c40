"""How much of the machine is this process's to use."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

# Under cgroups v2 and v1. Past memory.high, Linux all but stops a process.
_MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")
_CPU_QUOTAS = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])


def cores(root: Path = Path("/")) -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = (_numbers(group, *files) for group in _cgroups(root) for files in _CPU_QUOTAS)
    return min([allowed or 1, *(math.ceil(quota[0] / quota[1]) for quota in quotas if quota)])


@functools.cache
def memory(root: Path = Path("/")) -> int:
    limits = (_numbers(group, file) for group in _cgroups(root) for file in _MEMORY_LIMITS)
    return min([psutil.virtual_memory().total, *(limit[0] for limit in limits if limit)])


def _cgroups(root: Path) -> Iterator[Path]:
    """The folders of this process's control groups and of all above them, whose limits hold too.

    A container may see its own group at the top, and none of the folders that its path names.
    """
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                yield root / "sys/fs/cgroup" / controllers / folder


def _numbers(group: Path, *files: str) -> list[int]:
    """Empty where there is no limit, which is written as "max" or -1."""
    try:
        numbers = [int(word) for file in files for word in (group / file).read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []
