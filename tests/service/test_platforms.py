"""Machines unlike the one that the tests run on."""

import os
import sqlite3
import subprocess
import sys

import psutil
import pytest
from tests.support.runs import SMALL

from ltga.core import machine

GB = 2**30
LIMITED = {
    "systemd, on a slice above": {
        "proc/self/cgroup": "0::/user.slice/ltga.service\n",
        "user.slice/memory.max": GB,
        "user.slice/cpu.max": "250000 100000",
        "user.slice/ltga.service/memory.max": "max",
        "user.slice/ltga.service/memory.high": 2 * GB,
        "user.slice/ltga.service/cpu.max": "max 100000",
    },
    "docker": {"proc/self/cgroup": "0::/\n", "memory.max": GB, "cpu.max": "300000 100000"},
    "slurm, under v1": {
        "proc/self/cgroup": "4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm/job_7\n0::/\n",
        "memory/memory.limit_in_bytes": 2**63 - 4096,
        "memory/slurm/job_7/memory.limit_in_bytes": GB,
        "cpu,cpuacct/cpu.cfs_quota_us": -1,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": 150000,
        "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": 50000,
    },
    "docker, under v1": {
        "proc/self/cgroup": "4:memory:/docker/c0ffee\n2:cpu,cpuacct:/docker/c0ffee\n",
        "memory/memory.limit_in_bytes": GB,
        "cpu,cpuacct/cpu.cfs_quota_us": 300000,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
    },
}


@pytest.fixture(autouse=True)
def many_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))


@pytest.mark.parametrize("system", LIMITED)
def test_the_tightest_limits_of_the_control_groups_hold(system, tmp_path):
    for name, content in LIMITED[system].items():
        file = tmp_path / ("" if name.startswith("proc") else "sys/fs/cgroup") / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(content))
    assert (machine.cores(tmp_path), machine.memory(tmp_path)) == (3, GB)


def test_without_control_groups_the_whole_machine_counts(tmp_path):
    assert machine.cores(tmp_path) == 64
    assert machine.memory(tmp_path) == psutil.virtual_memory().total


def test_a_client_solves_a_function_without_posix(server):
    script = f"""
import select, signal, sys
sys.modules.update(fcntl=None, termios=None, resource=None, pwd=None)
del select.poll, signal.SIGKILL, signal.SIGHUP
from ltga.client import Client
print(Client({server.address!r}).solve(sum, variables=8, target=8).best_fitness)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "8.0\n"


@pytest.mark.slow
@pytest.mark.skipif("OLD_SQLITE" not in os.environ, reason="needs an old libsqlite3.so")
def test_the_store_and_checkpoints_work_on_an_old_sqlite(start_server):
    # The usual library goes second, for the functions that Python links to and never calls here.
    usual = [map_.path for map_ in psutil.Process().memory_maps() if "libsqlite3" in map_.path]
    env = {"LD_PRELOAD": " ".join([os.environ["OLD_SQLITE"], *usual])}
    ask = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    assert subprocess.check_output(ask, env=env, text=True) < "3.33" < sqlite3.sqlite_version
    client = start_server(env=env).client()
    assert client.solve(**SMALL).best_fitness == 20
    run_id = client.submit(sum, variables=30, max_evaluations=20)
    with client.evaluating(run_id, sum, variables=30):
        client.result(run_id)
        client.continue_run(run_id, max_evaluations=40)
        assert client.result(run_id).evaluations == 40
    client.delete(run_id)
