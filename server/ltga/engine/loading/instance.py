"""A problem's file, as its plugin sees it."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_bounded
from ltga.core.text import one_line

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Instance:
    """A SpecError raised while a plugin reads this gets the file's name put before it."""

    data: bytes = field(repr=False)  # decompressed
    name: str = ""

    @classmethod
    def unpack(cls, stored: bytes, name: str) -> "Instance":
        """Decompresses a file named *.gz, *.bz2 or *.xz, and drops that extension."""
        suffix = PurePath(name).suffix
        if suffix.lower() not in _OPENERS:
            return cls(stored, name)
        try:
            with _OPENERS[suffix.lower()](io.BytesIO(stored)) as stream:
                return cls(read_bounded(stream, "the archive"), name.removesuffix(suffix))
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise SpecError(f"cannot be decompressed: {one_line(str(error))}") from None

    def text(self) -> str:
        return decode_text(self.data)

    def rows(self, comments: str = "") -> Iterator[tuple[int, list[str]]]:
        """Each line's number and words, but for blank lines and comments.

        A comment starts with one of the characters in `comments`, or anywhere with #.
        """
        # Old files have comments in any encoding; a replaced byte elsewhere is no number.
        lines = io.TextIOWrapper(io.BytesIO(self.data), "utf-8-sig", errors="replace")
        for number, line in enumerate(lines, 1):
            words = line.partition("#")[0].split()
            if words and words[0][0] not in comments:
                yield number, words
