"""Each use of numba's private interfaces, directly: run these first on a new numba."""

import contextvars
import decimal
import os
import subprocess
import sys
import threading
from typing import NamedTuple

import numba
import numpy as np
import psutil
import pytest
from numba.core import event

from ltga.engine import solve
from ltga.engine.driver.snapshot import decode, encode
from ltga.engine.kernels import vectors
from ltga.engine.kernels.arrays import read_only
from ltga.engine.kernels.compile import inlined_methods, kernel
from ltga.engine.kernels.events import CompilerListener, listening
from ltga.engine.kernels.intrinsics import call_fitness, popcount
from ltga.engine.kernels.poller import Poller
from ltga.engine.kernels.records import Record
from ltga.engine.kernels.user_code import machine_code


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env={**os.environ, **environment}, text=True).strip()


class Account(Record):
    deposits: int
    balance: float


@inlined_methods
class Doubler(NamedTuple):
    offset: int

    def transform(self, number):
        return 2 * number + self.offset


@inlined_methods
class Squarer(NamedTuple):
    offset: int

    def transform(self, number):
        return number * number + self.offset


def test_one_kernel_calls_each_tuple_s_own_method():
    apply = numba.njit(lambda operation: operation.transform(5))
    assert (apply(Doubler(1)), apply(Squarer(1))) == (11, 26)


def test_other_code_s_tuples_keep_fields_named_as_our_methods():
    solve(lambda x: x.sum(), variables=3)

    class Truck(NamedTuple):
        load: float
        transform: float

    assert numba.njit(lambda truck: truck.load + truck.transform)(Truck(1.0, 2.0)) == 3.0


def test_importing_leaves_the_process_as_it_was():
    code = """
import decimal, gc, logging, operator, os, random, signal, sys, threading, warnings
import numba, numpy as np
from numba.core import event
from numba.core.typing.templates import builtin_registry

def state():
    return (
        dict(os.environ), np.geterr(), list(warnings.filters), logging.root.handlers[:],
        signal.getsignal(signal.SIGINT), threading.active_count(), sys.getrecursionlimit(),
        random.getstate(), np.random.get_state()[1].tolist(), gc.isenabled(),
        numba.config.CACHE_DIR, numba.config.DISABLE_JIT, any(event._registered.values()),
        sum(value in (operator.add, operator.mul) for value, _ in builtin_registry.globals),
    )

before = state()
from ltga.engine import *
print(state() == before)
"""
    assert run_python(code) == "True"


def test_a_record_is_shared_with_kernels_and_survives_a_snapshot():
    @numba.njit
    def deposit(account, amount):
        account.deposits += 1
        account.balance += amount

    account = Account()
    account.balance = 0.5
    deposit(account, 2.0)
    restored = decode(encode(account), Account)
    deposit(restored, 1.0)
    assert (account.deposits, account.balance) == (1, 2.5)
    assert (restored.deposits, restored.balance) == (2, 3.5)


def test_a_kernel_cannot_allocate():
    with pytest.raises(Exception, match="NRT"):
        kernel(lambda: np.zeros(3).sum())()


def test_vectors_and_popcount_agree_with_numpy():
    @numba.njit
    def compute(numbers):
        first, second = vectors.load(numbers, 0), vectors.load(numbers, 1)
        total = vectors.add(vectors.multiply(first, second), vectors.repeat(np.int16(7)))
        vectors.store(numbers, 0, vectors.negate_below(total, first, second))
        return popcount(np.uint64(0x8000_0000_0000_00F1))

    numbers = np.random.default_rng(0).integers(-99, 99, vectors.WIDTH + 1).astype(np.int16)
    first, second = numbers[:-1], numbers[1:]
    expected = np.where(first < second, -1, 1) * (first * second + 7)
    assert compute(numbers) == 6
    assert numbers[:-1].tolist() == expected.tolist()


def test_a_poller_calls_python_only_when_due_and_its_exception_unwinds_the_kernel():
    def listener():
        raise LookupError("from Python")

    poll = numba.njit(lambda poller: poller.poll(), nogil=True)
    poller = Poller(np.zeros(1, np.uint8), id(listener))
    poll(poller)
    poller.due[0] = 1
    with pytest.raises(LookupError, match="from Python"):
        poll(poller)


def test_a_listener_hears_of_its_own_thread_and_leaves_no_trace():
    class Recorder(CompilerListener):
        def on_compile(self):
            heard.append(threading.get_ident())

    heard, before = [], len(event._registered["numba:compile"])
    with listening(Recorder()):
        other = threading.Thread(target=numba.njit(lambda: 1))
        other.start()
        other.join()
        assert heard == []
        numba.njit(lambda: 2)()
    assert heard == [threading.get_ident()]
    assert len(event._registered["numba:compile"]) == before


def in_python(x):
    if x[0]:
        raise KeyboardInterrupt if x[1] else ValueError("first bit set")
    return float(x.sum())


@numba.njit
def through_objmode(x):
    with numba.objmode(answer="float64"):
        answer = in_python(x)
    return answer


def test_an_objmode_exception_fails_one_call_but_ctrl_c_gets_through():
    call = numba.njit(lambda *arguments: call_fitness(*arguments), nogil=True)

    def answer(*bits):
        solution = read_only(np.array(bits, np.uint8))
        return call(machine_code(through_objmode).address, solution, np.empty(2, int), np.empty(0))

    assert np.isnan(answer(1, 0)).all()
    assert answer(0, 1) == (1, 0)
    with pytest.raises(KeyboardInterrupt):
        answer(1, 1)


def test_a_compiled_function_that_raises_leaks_nothing():
    @numba.njit
    def fussy(x):
        if x[0]:
            raise ValueError("first bit set")
        return x.sum()

    def memory_after_failures():
        how = {"algorithm": "gom", "population": 2000, "max_evaluations": 2000}
        assert solve(fussy, variables=10_000, seed=1, **how).failed_evaluations > 900
        return psutil.Process().memory_info().rss

    before = memory_after_failures()
    assert memory_after_failures() - before < 900 * 80_000 / 2


@pytest.mark.slow
def test_a_parallel_function_is_never_called_from_two_threads():
    code = """
import numba, numpy as np
from ltga.engine import solve
from ltga.engine.kernels.user_code import machine_code

@numba.njit(parallel=True)
def total(x):
    value = 0.0
    for i in numba.prange(len(x)):
        value += x[i]
    return value

caller = numba.njit(lambda x: total(x))
print(solve(caller, variables=50, threads=2, max_evaluations=2000).best_fitness)
print(machine_code(caller).starts_threads)
"""
    printed = run_python(code, NUMBA_THREADING_LAYER="workqueue", NUMBA_NUM_THREADS="1")
    assert printed.split() == ["50.0", "True"]
    assert not machine_code(through_objmode).starts_threads


@pytest.mark.slow
def test_with_jit_disabled_a_user_s_function_runs_as_python(tmp_path):
    code = """
import numba
from ltga.engine import load_problem, solve

calls = []
function = numba.njit(lambda x: calls.append(x) or x.sum())
print(solve(function, variables=8).best_fitness, len(calls) > 8, numba.config.DISABLE_JIT)
print(solve(load_problem("trap", n=20), black_box=True, seed=1).best_fitness)
"""
    printed = run_python(code, NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR=str(tmp_path))
    assert printed.split() == ["8.0", "True", "1", "20.0"]


@pytest.mark.parametrize("how", [{"batch": True}, {"parallelism": 4}])
def test_a_function_sees_its_caller_s_context(how):
    tenant, seen = contextvars.ContextVar("tenant", default=None), set()

    def function(x):
        seen.add((tenant.get(), decimal.getcontext().prec, np.geterr()["divide"]))
        return x.sum(-1)

    tenant.set("caller")
    with decimal.localcontext(prec=50), np.errstate(divide="raise"):
        solve(function, variables=10, max_evaluations=50, **how)
    assert seen == {("caller", 50, "raise")}
