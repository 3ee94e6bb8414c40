"""A fitness function that kernels call directly, with no Python in between."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ltga.core.evaluator import Answer
from ltga.core.function import takes_data
from ltga.core.problem import Problem
from ltga.core.text import describe
from ltga.engine.fitness.terms.whole import pack, sum_terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs, read_only
from ltga.engine.kernels.compile import kernel
from ltga.engine.kernels.intrinsics import call_fitness
from ltga.engine.kernels.user_code import MachineCode, machine_code

Memo = dict[bytes, tuple[float, float]]  # the fitness and the violation, by a solution's hash
MOST_MEMORIZED = 2**17


@dataclass(frozen=True)
class CompiledFunction:
    code: MachineCode
    shared_integers: Longs | None  # None where the code needs room of its own instead
    reals: Doubles
    memo: Memo | None = None

    @classmethod
    def of(cls, problem: Problem, memo: Memo | None = None) -> "CompiledFunction":
        if problem.terms is not None:
            return cls(machine_code(sum_terms), *pack(problem.terms), memo)
        integers = np.require(problem.integers, np.int64, ["C", "W"]).ravel()
        reals = np.require(problem.reals, np.float64, ["C", "W"]).ravel()
        code = machine_code(problem.function)
        return cls(code, integers if takes_data(problem.function) else None, reals, memo)

    def integers(self, variables: int) -> Longs:
        """For one caller, which may share a thread with no other."""
        shared = self.shared_integers
        return np.empty(variables, np.int64) if shared is None else shared

    def answer(self, solution: Bytes) -> Answer:
        """Only a call from Python can say what was raised."""
        integers = self.integers(len(solution))
        try:
            return Answer(*self.code.call(read_only(solution), integers, self.reals))
        except Exception as error:
            return Answer.failure(describe(error))

    def memorized(self, solution: Bytes, integers: Longs) -> tuple[float, float]:
        """A checkpoint saves the memo, so that a slow function's calls are not made again."""
        assert self.memo is not None
        key = hashlib.blake2b(solution.data, digest_size=16).digest()
        if (known := self.memo.get(key)) is None:
            known = _call(self.code.address, solution, integers, self.reals)
            if len(self.memo) < MOST_MEMORIZED:
                self.memo[key] = known
        return known


@kernel
def _call(address: int, solution: Bytes, integers: Longs, reals: Doubles) -> tuple[float, float]:
    """Unlike `MachineCode.call`, it lets other threads run."""
    return call_fitness(address, solution, integers, reals)
