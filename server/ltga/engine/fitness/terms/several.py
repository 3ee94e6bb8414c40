"""Terms with several objectives, as a function: the front holds only whole evaluations."""

import time
from dataclasses import dataclass
from typing import Self

from ltga.core.evaluator import Answer
from ltga.core.function import UserFunction
from ltga.core.problem import Problem
from ltga.engine.fitness.terms.whole import pack, sum_terms
from ltga.engine.kernels.arrays import Bytes, read_only


@dataclass(frozen=True)
class SummedTerms(UserFunction):
    @classmethod
    def of(cls, problem: Problem) -> Self:
        assert problem.terms is not None
        programs = [pack(terms) for terms in (problem.terms, *problem.other_terms)]

        def answer(solution: Bytes) -> Answer:
            sums = [sum_terms(read_only(solution), *program) for program in programs]
            return Answer.of([value for value, _ in sums], sums[0][1])

        return cls(answer, problem.variables)

    def evaluate_one(self, candidate: Bytes) -> Answer:
        began = time.perf_counter()
        answer: Answer = self.function(candidate)
        answer.duration = time.perf_counter() - began
        return answer
