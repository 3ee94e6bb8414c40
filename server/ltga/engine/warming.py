"""Loading kernels before any run needs them."""

from contextlib import suppress

from ltga.engine.embedded import solve
from ltga.engine.kernels.events import CompilerListener, listening
from ltga.engine.loading.entry_points import load_problem


class _NotCached(BaseException):
    pass


class _RefuseToCompile(CompilerListener):
    def on_compile(self) -> None:
        raise _NotCached


def warm_up(compiling: bool = True) -> None:
    """Loads the kernels that most runs need. Without `compiling`, it stops at one not cached."""
    with suppress(_NotCached), listening(CompilerListener() if compiling else _RefuseToCompile()):
        for problem in (load_problem("spin-glass", n=400), load_problem("nk", n=60, k=9)):
            solve(problem, seed=0, max_generations=6)
        solve(load_problem("nk", n=40, k=3), seed=0, black_box=True, max_evaluations=30_000)
