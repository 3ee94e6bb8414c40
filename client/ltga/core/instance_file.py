"""Reading the file that a user names, on the user's own side."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from ltga.core.errors import LimitError, SpecError
from ltga.core.limits import MAX_INSTANCE_BYTES, check_limit
from ltga.core.matrix_objects import as_file
from ltga.core.parameter import Scalar
from ltga.core.spec import ProblemSpec
from ltga.core.text import one_line

FilePath = str | os.PathLike[str]

_CHUNK_BYTES = 2**20


def read_spec(plugin: str, file: object, parameters: Mapping[str, Scalar]) -> ProblemSpec:
    """`file` is a path, or a matrix or graph that stands for one."""
    if file is None:
        return ProblemSpec(plugin, dict(parameters))
    if not isinstance(file, str | os.PathLike):
        return ProblemSpec(plugin, dict(parameters), as_file(file), type(file).__name__)
    return ProblemSpec(plugin, dict(parameters), read_file(file), Path(file).name)


def read_file(file: FilePath) -> bytes:
    path = Path(file)
    try:
        check_limit(f"bytes in {one_line(str(path))}", path.stat().st_size, MAX_INSTANCE_BYTES)
        with path.open("rb") as stream:
            return read_bounded(stream, one_line(str(path)))
    except OSError as error:
        raise SpecError(f"cannot read {one_line(str(path))}: {error.strerror}") from None


def read_bounded(stream: IO[bytes], name: str) -> bytes:
    """All of a stream whose size is not known beforehand, such as a pipe or an archive."""
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        if size > MAX_INSTANCE_BYTES:
            raise LimitError(f"{name} holds more than the limit of {MAX_INSTANCE_BYTES:,} bytes")
        chunks.append(chunk)
    return b"".join(chunks)


def decode_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SpecError(f"line {line}: not UTF-8 text") from None
