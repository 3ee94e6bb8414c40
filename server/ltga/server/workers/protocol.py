"""What the server and a worker say to each other. Fields of bytes hold serialized messages."""

import msgspec

NEW_BEST, NEW_FRONT = 1, 2  # The first is for an update that has both.


class Needs(msgspec.Struct, frozen=True):
    threads: int
    memory: int
    remote: bool


class Entry(msgspec.Struct, array_like=True):
    """An update, ready to be stored and sent."""

    sequence: int
    improves: int  # 0, or else NEW_BEST or NEW_FRONT
    update: bytes


class Frame(msgspec.Struct, tag=True):
    pass


class WarmUp(Frame):
    """Answered by Done."""


class ListPlugins(Frame):
    """Answered by Done, with a ListPluginsResponse."""


class Load(Frame):
    """Answered by Plan. The worker keeps the problem until Start or Unload."""

    problem: bytes
    settings: bytes


class Unload(Frame):
    """Not answered."""


class Start(Frame):
    """Answered by Progress, any number of times, and then by Finished."""

    checkpoint: str
    reported: bytes  # the run's last update with the best solution so far, or none


class Stop(Frame):
    """Hastens Finished. It may cross that on its way, and then means nothing."""


class OpenStudy(Frame):
    """In place of Start, and answered by Done. The worker then keeps the study until Unload."""

    checkpoint: str
    reported: bytes


class Ask(Frame):
    """Answered by Served. Pending trials that are not leased come before new ones."""

    count: int
    leased: list[int]


class Recall(Frame):
    """Answered by Served, with those of these trials that are pending, or with all that are."""

    ids: list[int] | None


class Tell(Frame):
    """Answered by Served."""

    message: bytes  # a TellRequest


class Done(Frame):
    answer: bytes = b""


class Plan(Frame):
    settings: bytes  # with every choice filled in
    needs: Needs
    pool: str | None
    variables: bytes | None  # as JSON, for the pool's evaluators
    constraints_pool: str | None = None  # whose evaluators say by how much a candidate is invalid


class Progress(Frame):
    entries: list[Entry]
    latest: bytes  # the last update, without its solution and tree


class Finished(Frame):
    progress: Progress
    result: bytes
    failed: bool  # then the worker is not trusted with another run


class Served(Frame):
    response: bytes  # an AskResponse or a TellResponse
    progress: Progress
    result: bytes | None  # if the study has ended


class Refusal(Frame):
    """May take the place of any answer."""

    kind: str  # the name of a class in ltga.core.errors
    message: str
    trace: str = ""


Request = WarmUp | ListPlugins | Load | Unload | Start | Stop | OpenStudy | Ask | Recall | Tell
Reply = Done | Plan | Progress | Finished | Served | Refusal


decode_request = msgspec.msgpack.Decoder(Request).decode
decode_reply = msgspec.msgpack.Decoder(Reply).decode
