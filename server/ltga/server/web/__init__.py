"""The HTTP fronts to the same runs: the page, and metrics. Only this package needs their extras."""

from ltga.core.extras import require


def require_extra() -> None:
    """Call it before importing any module of the page."""
    require("the page", "aiohttp", "plotly")
