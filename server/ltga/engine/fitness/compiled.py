"""A fitness function that kernels call directly, with no Python in between."""

from dataclasses import dataclass

import numpy as np

from ltga.core.function import takes_data
from ltga.core.problem import Problem
from ltga.core.text import describe
from ltga.engine.accounts.individual import not_finite
from ltga.engine.fitness.terms.whole import pack, sum_terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs, read_only
from ltga.engine.kernels.user_code import MachineCode, machine_code


@dataclass(frozen=True)
class CompiledFunction:
    code: MachineCode
    shared_integers: Longs | None  # None where the code needs room of its own instead
    reals: Doubles

    @classmethod
    def of(cls, problem: Problem) -> "CompiledFunction":
        if problem.terms is not None:
            return cls(machine_code(sum_terms), *pack(problem.terms))
        integers = np.require(problem.integers, np.int64, ["C", "W"]).ravel()
        reals = np.require(problem.reals, np.float64, ["C", "W"]).ravel()
        code = machine_code(problem.function)
        return cls(code, integers if takes_data(problem.function) else None, reals)

    def integers(self, variables: int) -> Longs:
        """For one caller, which may share a thread with no other."""
        shared = self.shared_integers
        return np.empty(variables, np.int64) if shared is None else shared

    def explain(self, solution: Bytes) -> str:
        """Why an evaluation failed. Only a call from Python can say what was raised."""
        integers = self.integers(len(solution))
        try:
            return not_finite(*self.code.call(read_only(solution), integers, self.reals))
        except Exception as error:
            return describe(error)
