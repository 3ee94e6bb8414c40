"""What all figures share: a file, a style, and users' text drawn as it is."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from ltga.core.errors import SpecError
from ltga.core.text import escaped

FORMATS = (".png", ".svg", ".pdf")
MOST_NAMES = 200  # More than this along one axis cannot be read.
LONGEST_NAME = 48
COLOURS = 10
DASHES = ("-", "--", ":", "-.")

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
}


@contextmanager
def canvas(path: Path, width: float, height: float) -> Iterator[Figure]:
    """In inches. It is saved on leaving."""
    if path.suffix.lower() not in FORMATS:
        raise SpecError(f"a picture's name must end in {', '.join(FORMATS)}, not {path.name!r:.80}")
    with style.context(["default", _STYLE]):
        figure = Figure((width, height), layout="constrained")
        yield figure
        figure.savefig(path, dpi=110)


def plain(text: object, longest: int = LONGEST_NAME) -> str:
    """Between two dollar signs, matplotlib would see a formula."""
    line = escaped(str(text))
    if len(line) > longest:
        line = f"{line[: longest // 2]}…{line[-longest // 2 + 1 :]}"
    return line.replace("$", r"\$")


def line_style(number: int) -> dict[str, Any]:
    return {"color": f"C{number % COLOURS}", "linestyle": DASHES[number // COLOURS % len(DASHES)]}


def label_logarithmic(axis: Axis) -> None:
    """With a few plain numbers, however short or long a range it spans."""
    low, high = axis.get_view_interval()
    decades, with_prefix = math.log10(high / low), EngFormatter(sep="")
    steps = LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,))
    axis.set_major_locator(MaxNLocator(4) if decades < 0.8 else steps)
    axis.set_major_formatter(lambda value, _: f"{value:g}" if value < 1 else with_prefix(value))
    axis.set_minor_formatter(NullFormatter())


def add_legend(figure: Figure, lines: Sequence[Any], labels: Sequence[str], columns: int) -> None:
    legend = figure.legend(lines, ["-"] * len(lines), loc="outside lower center", ncols=columns)
    # Set afterwards, or a label that begins with an underscore would be left out.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(plain(label))
