"""An evaluation as the log holds it, and a block of them as bytes."""

import math
import zlib
from collections.abc import Sequence
from operator import attrgetter

import msgspec
import numpy as np

from ltga.core.evaluator import Answer

FEWEST_PACKED_BYTES = 2**12  # Below this, packing takes longer than it saves.
# Long candidates mostly repeat their neighbours. Short ones are not worth a microsecond each.
SHORTEST_COMPRESSED = 128


class Entry(msgspec.Struct, array_like=True, gc=False):
    id: int  # Ids rise in the order in which the search asked.
    candidate: bytes
    answer: Answer


id_of = attrgetter("id")


class _Block(msgspec.Struct, array_like=True):
    ids: list[int]
    answers: list[Answer]
    candidates: list[bytes] | bytes  # or, all of one width, one after the other
    width: int = 0
    are_bits: bool = False  # eight to a byte
    is_compressed: bool = False


_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(_Block).decode


def pack(entries: Sequence[Entry]) -> bytes:
    ids, answers = [entry.id for entry in entries], [entry.answer for entry in entries]
    candidates = [entry.candidate for entry in entries]
    joined = b"".join(candidates)
    if len(joined) < FEWEST_PACKED_BYTES or len(set(map(len, candidates))) > 1:
        return _encode(_Block(ids, answers, candidates))
    rows = np.frombuffer(joined, np.uint8).reshape(len(entries), -1)
    if are_bits := bool(rows.max() <= 1):
        joined = np.packbits(rows, axis=1).tobytes()
    if is_compressed := len(joined) >= SHORTEST_COMPRESSED * len(entries):
        joined = zlib.compress(joined, 1)
    return _encode(_Block(ids, answers, joined, rows.shape[1], are_bits, is_compressed))


def unpack(data: bytes) -> list[Entry]:
    block = _decode(data)
    candidates = block.candidates
    if isinstance(candidates, bytes):
        joined = zlib.decompress(candidates) if block.is_compressed else candidates
        rows = np.frombuffer(joined, np.uint8).reshape(len(block.ids), -1)
        if block.are_bits:
            rows = np.unpackbits(rows, axis=1, count=block.width)
        candidates = rows.view(f"V{block.width}").ravel().tolist()
    return list(map(Entry, block.ids, candidates, block.answers))


def rank(answer: Answer, maximize: bool) -> tuple[float, float]:
    """The greater is the better: less violation, and then a better fitness."""
    value, violation = answer.value, answer.violation
    if not (math.isfinite(value) and math.isfinite(violation)):
        return -math.inf, -math.inf
    return -violation if violation > 0 else 0.0, value if maximize else -value
