"""Numbers and names in the text formats, and what to say of a line that is not as expected."""

import numpy as np
from numpy.typing import NDArray

from ltga.engine import MAX_VARIABLES, LimitError, SpecError, Variables


def unexpected(line: int, expected: str, words: list[str]) -> SpecError:
    found = " ".join(words[:20])
    if "\0" in found or "\ufffd" in found:
        return SpecError(
            f"line {line}: not UTF-8 text (a compressed file needs its .gz, .bz2 or .xz)"
        )
    return SpecError(f"line {line}: expected {expected}, not {found[:60]!r}")


def read_counts(line: int, words: list[str], expected: str, skip: int = 0) -> list[int]:
    """The numbers of a header, after its first `skip` words."""
    if not all(word.isdecimal() and len(word) < 100 for word in words[skip:]):
        raise unexpected(line, expected, words)
    return [int(word) for word in words[skip:]]


def check_size(line: int, count: int) -> None:
    if count > MAX_VARIABLES:
        raise LimitError(f"line {line}: {count:,} variables is past the limit of {MAX_VARIABLES:,}")
    if count < 1:
        raise SpecError(f"line {line}: a problem needs at least 1 variable")


def check_names(names: list[str]) -> list[str]:
    seen = set()
    for name in names:
        if not name or "\0" in name or "\ufffd" in name:
            raise SpecError(f"the name {name!r:.60} is empty or not UTF-8 text")
        if name in seen:
            raise SpecError(f"the name {name!r:.60} appears twice")
        seen.add(name)
    return names


def bits(count: int, names: list[str], values: tuple[int, int] = (0, 1)) -> Variables:
    return Variables.parse(dict.fromkeys(names, values) or count)


def check_count(what: str, declared: int, lines: NDArray[np.int64], header_line: int) -> None:
    """`lines` says where each of `what` was found."""
    if len(lines) > declared:
        raise SpecError(
            f"line {lines[declared]}: more {what} than the {declared:,} that the header declares; "
            f"there are {len(lines):,}"
        )
    if len(lines) < declared:
        raise SpecError(
            f"line {lines[-1] if len(lines) else header_line}: only {len(lines):,} of the "
            f"{declared:,} {what} that the header declares; is the file truncated?"
        )
