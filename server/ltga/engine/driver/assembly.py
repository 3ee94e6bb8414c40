"""Puts a search together from its setup."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ltga.core.evaluator import Evaluator
from ltga.core.function import UserFunction
from ltga.core.log.log import Log
from ltga.core.problem import Problem
from ltga.core.result import StopReason
from ltga.core.settings import Settings
from ltga.core.terms import Terms
from ltga.core.variables import Variables
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.ledger import Ledger, Limits, Stop, Tally
from ltga.engine.accounts.turns import ThreadedTurns, Turns
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.driver.setup import Kind, Setup
from ltga.engine.fitness.compiled import CompiledFunction, Memo
from ltga.engine.fitness.external.front_oracle import FrontOracle, NoisyFrontOracle
from ltga.engine.fitness.external.noisy import NoisyOracle
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.fitness.external.ordered import OrderedWindow
from ltga.engine.fitness.external.source import Source
from ltga.engine.fitness.external.window import Window
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.fitness.terms.several import SummedTerms
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.kernels.user_code import is_njit
from ltga.engine.linkage.learn import Linkage
from ltga.engine.search.lanes.aimed import lane_for
from ltga.engine.search.lanes.black_box import CompiledLane
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search

# An epoch is short, since a resumed run may repeat one, but long beside the wait at its end.
EPOCH_TICKS, EPOCH_TICKS_OF_MANY_LANES, EPOCH_PASSES = 2**19, 2**24, 64  # with terms, for each lane
EPOCH_EVALUATIONS = 20_000  # for each lane of a compiled function, or for an external one
EPOCH_SWEEPS = 100  # for each lane of an external function, if that is more


def assemble(
    setup: Setup,
    ledger: Ledger,
    clock: Clock,
    open_window: Callable[[Context], Window] | None = None,
    memo: Memo | None = None,
    turns: Turns | None = None,
) -> Search:
    problem, settings, kind = setup.problem, setup.settings, setup.kind
    sizes, count = problem.variables.sizes, settings.parallelism or 1
    function = CompiledFunction.of(problem, memo) if kind is Kind.COMPILED else None
    threaded = kind is not Kind.EXTERNAL and min(settings.threads, count) > 1
    threaded = threaded and not (function and function.code.starts_threads)
    turns = turns or (ThreadedTurns(settings.threads, clock) if threaded else Turns())
    other_signs = tuple(settings.objectives.signs[1:].tolist())
    context = Context(
        problem.variables, setup.sign, ledger, clock, turns, count, problem.constraints, other_signs
    )
    linkage = Linkage(
        setup.metric,
        str(settings.metric),
        setup.structure,
        setup.links_sparsely,
        clock.poller,
        clock.poll,
    )
    lanes: list[Lane[Any]]
    if kind is Kind.TERMS:
        assert setup.structure.terms is not None
        objective = Objective(setup.structure.terms, sizes, context.sign)
        lanes = [TermLane(context, objective) for _ in range(count)]
        ticks = EPOCH_TICKS if count == 1 else EPOCH_TICKS_OF_MANY_LANES
        ticks = count * max(ticks, EPOCH_PASSES * len(sizes))
        return Search(settings, context, lanes, linkage, ticks, _solve_other)
    if function:
        lanes = [CompiledLane(context, function) for _ in range(count)]
        ticks = count * EPOCH_EVALUATIONS * len(sizes)
        return Search(settings, context, lanes, linkage, ticks, _solve_other)
    window = (
        open_window(context)
        if open_window
        else OrderedWindow(context, source_of(setup, clock), Log())
    )
    if settings.objectives:
        oracle: Oracle = (NoisyFrontOracle if settings.noisy else FrontOracle)(
            context, window, settings
        )
    else:
        oracle = (NoisyOracle if settings.noisy else Oracle)(context, window)
    lanes = [lane_for(context, oracle) for _ in range(count)]
    ticks = max(EPOCH_EVALUATIONS, count * EPOCH_SWEEPS * len(sizes)) * len(sizes)
    terms = () if problem.terms is None else (problem.terms, *problem.other_terms)
    is_quick = bool(terms) or is_njit(problem.function)
    known = () if settings.black_box else terms
    return Search(settings, context, lanes, linkage, ticks, _solve_other, oracle, known, is_quick)


def source_of(setup: Setup, clock: Clock, evaluator: Evaluator | None = None) -> Source:
    kind = UserFunction if setup.problem.terms is None else SummedTerms
    return Source(evaluator or kind.of(setup.problem), clock)


def _solve_other(outer: Search, terms: Terms, evaluations: int) -> tuple[Bytes, bool]:
    settings = Settings(seed=int(outer.random.integers(2**53)), maximize=True, metric="pairwise")
    ledger = Ledger(len(outer.sizes), Limits(evaluations, tolerates_rounding=True), Tally())
    problem = Problem(Variables(outer.sizes), terms=terms)
    search = assemble(Setup.of(problem, settings, Kind.TERMS), ledger, outer.context.clock)
    search.reseed(0)
    portfolio = Portfolio.begin(search, [])
    with suppress(Stop):
        while True:
            portfolio.advance(search)
    assert ledger.tally.best
    return ledger.tally.best.solution, ledger.stop_reason is StopReason.EXHAUSTED
