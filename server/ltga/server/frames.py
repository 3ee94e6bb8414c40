"""Messages on the sockets between the server and its workers: a length, then MessagePack."""

import struct
from collections.abc import Iterator
from typing import Any

import msgspec

HEADER = struct.Struct("!Q")


def frame(message: object) -> bytearray:
    buffer = bytearray(HEADER.size)
    msgspec.msgpack.Encoder().encode_into(message, buffer, HEADER.size)
    HEADER.pack_into(buffer, 0, len(buffer) - HEADER.size)
    return buffer


def take_frames(buffer: bytearray) -> Iterator[Any]:
    """Removes and decodes those that have arrived whole."""
    while len(buffer) >= HEADER.size:
        end = HEADER.size + HEADER.unpack_from(buffer)[0]
        if len(buffer) < end:
            return
        yield msgspec.msgpack.decode(buffer[HEADER.size : end])
        del buffer[:end]
