"""The page: a second front to the same runs, for a browser. Only this package needs the extra."""

from importlib.util import find_spec

from ltga.core.errors import LtgaError


def require_extra() -> None:
    """Call it before importing any module of this package."""
    if not (find_spec("aiohttp") and find_spec("plotly")):
        raise LtgaError("the page needs the extra `web`: pip install aiohttp plotly")
