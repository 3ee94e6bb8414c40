"""Puts a search together from its setup."""

from contextlib import suppress
from typing import Any

from ltga.core.evaluator import Evaluator
from ltga.core.function import UserFunction
from ltga.core.problem import Problem
from ltga.core.result import StopReason
from ltga.core.settings import Settings
from ltga.core.terms import Terms
from ltga.core.variables import Variables
from ltga.engine.additive.objective import Objective
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.compiled import CompiledFunction
from ltga.engine.driver.ledger import UNLIMITED, Ledger, Limits, Stop, Tally
from ltga.engine.driver.watch import Watch
from ltga.engine.external.noisy import NoisyOracle
from ltga.engine.external.oracle import Oracle
from ltga.engine.external.window import Journal, Window
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.lanes.lane import Lane, Track
from ltga.engine.lanes.opaque import CompiledLane, ExternalLane
from ltga.engine.lanes.ring import Ring, ThreadRing
from ltga.engine.lanes.terms import TermLane
from ltga.engine.linkage.learn import Linkage
from ltga.engine.run_setup import Kind, Setup
from ltga.engine.search import Search

FIRST_EPOCH_TICKS = 2**27
FIRST_EPOCH_EVALUATIONS = 20_000


def assemble(
    setup: Setup,
    ledger: Ledger,
    watch: Watch,
    evaluator: Evaluator | None = None,
    journal: Journal | None = None,
) -> Search:
    problem, settings, kind = setup.problem, setup.settings, setup.kind
    sizes, count = problem.variables.sizes, settings.parallelism or 1
    threaded = kind is not Kind.EXTERNAL and min(settings.threads, count) > 1
    ring = ThreadRing(settings.threads, watch) if threaded else Ring()
    track = Track(sizes, setup.sign, ledger, watch, ring, count)
    linkage = Linkage(
        setup.metric,
        str(settings.metric),
        setup.structure,
        setup.links_sparsely,
        watch.pulse,
        watch.poll,
    )
    lanes: list[Lane[Any]]
    if kind is Kind.TERMS:
        assert problem.terms is not None
        objective = Objective(problem.terms, sizes, track.sign)
        lanes = [TermLane(track, objective) for _ in range(count)]
        return Search(settings, track, lanes, linkage, FIRST_EPOCH_TICKS, _solve_other)
    if kind is Kind.COMPILED:
        function = CompiledFunction.of(problem)
        lanes = [CompiledLane(track, function) for _ in range(count)]
        return Search(
            settings, track, lanes, linkage, FIRST_EPOCH_EVALUATIONS * len(sizes), _solve_other
        )
    window = Window(track, evaluator or UserFunction.of(problem), journal)
    oracle = (NoisyOracle if settings.noisy else Oracle)(track, window)
    lanes = [ExternalLane(track, oracle) for _ in range(count)]
    # Its journal takes the place of snapshots, so its lanes never have to wait for each other.
    return Search(settings, track, lanes, linkage, UNLIMITED, _solve_other, oracle)


def _solve_other(outer: Search, terms: Terms, evaluations: int) -> tuple[Bytes, bool]:
    settings = Settings(seed=int(outer.random.integers(2**53)), maximize=True, metric="pairwise")
    ledger = Ledger(len(outer.sizes), Limits(evaluations), Tally())
    problem = Problem(Variables(outer.sizes), terms=terms)
    search = assemble(Setup.of(problem, settings, Kind.TERMS), ledger, outer.track.watch)
    search.reseed(0)
    portfolio = Portfolio.suited_to(search, [])
    with suppress(Stop):
        while True:
            portfolio.advance(search)
    assert ledger.tally.best
    return ledger.tally.best.solution, ledger.stop_reason is StopReason.EXHAUSTED
