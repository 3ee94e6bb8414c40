"""A study's calls, in order. Any process learns the trials from them, and can replay the search."""

import secrets
from itertools import count, takewhile
from typing import Any

import msgspec

from ltga.core.errors import SpecError
from ltga.core.log.file import CheckpointFile
from ltga.core.trials.entry import Entry


class Description(msgspec.Struct):
    """What reopens a study from its checkpoint alone."""

    space: bytes  # the variables and constraints, as JSON
    settings: dict[str, Any]
    key: str = msgspec.field(default_factory=secrets.token_hex)  # new when its rows change


class Ask(msgspec.Struct, tag=True):
    count: int
    candidates: dict[int, bytes]  # by id; fewer if the search had no more


class Tell(msgspec.Struct, tag=True):
    entries: list[Entry]  # One whose id was never asked was measured elsewhere.


class Begin(msgspec.Struct, tag=True):
    """A new search, which knows all the trials so far. Only the same code can replay it."""

    fingerprint: bytes


class Restate(msgspec.Struct, tag=True):
    """All the trials anew: those of a run, or for other variables."""

    told: list[Entry]
    pending: dict[int, bytes]
    next_id: int


Call = Ask | Tell | Begin | Restate
_encode, _decode = msgspec.msgpack.encode, msgspec.msgpack.Decoder(Call).decode


class Calls:
    def __init__(self) -> None:
        self.told: dict[int, Entry] = {}
        self.pending: dict[int, bytes] = {}
        self.latest_of: dict[bytes, Entry] = {}  # by candidate
        self.next_id = 0
        self.fingerprint: bytes | None = None  # of the latest search
        self.origin = Restate([], {}, 0)  # what it began with
        self.since_origin: list[Ask | Tell] = []
        self._count = 0

    def read_on(self, file: CheckpointFile) -> None:
        """Takes in what other processes have written."""
        for data in takewhile(bool, (file.read(_name(each)) for each in count(self._count))):
            self._apply(_decode(data or b""))

    def append(self, call: Call, file: CheckpointFile | None) -> None:
        if file:
            with file.transaction():
                file.write({_name(self._count): _encode(call)})
                if isinstance(call, Tell):
                    file.add_recent(call.entries)
        self._apply(call)

    def present(self) -> Restate:
        told = sorted(self.told.values(), key=lambda entry: entry.id)
        return Restate(told, dict(self.pending), self.next_id)

    def note_front(self, front: list[Entry], file: CheckpointFile) -> None:
        """The search's own, for readers who have no search. It holds until the next call."""
        file.write({"front": _encode((self._count, front))})

    def erase(self, file: CheckpointFile) -> None:
        file.write(dict.fromkeys(["study", "front", *map(_name, range(self._count))]))

    def _apply(self, call: Call) -> None:
        self._count += 1
        match call:
            case Ask():
                self.pending |= call.candidates
                self.next_id += len(call.candidates)
                self.since_origin.append(call)
            case Tell():
                for entry in call.entries:
                    self.told[entry.id], self.next_id = entry, max(self.next_id, entry.id + 1)
                    self.latest_of[entry.candidate] = entry
                    self.pending.pop(entry.id, None)
                self.since_origin.append(call)
            case Begin():
                self.fingerprint, self.origin = call.fingerprint, self.present()
                self.since_origin = []
            case Restate():
                self.told = {entry.id: entry for entry in call.told}
                self.latest_of = {entry.candidate: entry for entry in call.told}
                self.pending, self.next_id = dict(call.pending), call.next_id
                self.fingerprint = None


def noted_front(file: CheckpointFile) -> list[Entry]:
    calls, front = file.load("front", tuple[int, list[Entry]]) or (0, [])
    return [] if file.read(_name(calls)) else front


def end_study(file: CheckpointFile) -> None:
    """A run that takes a study's checkpoint goes on from its log, and gives out the next ids."""
    if file.read("study"):
        calls = Calls()
        calls.read_on(file)
        if calls.pending:
            raise SpecError(
                f"the checkpoint {file.path} is of a study in which trial {min(calls.pending)} "
                f"and {len(calls.pending) - 1} more are pending; tell those first"
            )
        calls.erase(file)


def _name(number: int) -> str:
    return f"call {number}"
