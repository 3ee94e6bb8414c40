"""Where a function named as MODULE:FUNCTION is loaded and called: a child process or a cluster's
worker. It stands in core so that neither imports gRPC."""

import contextlib
import os
import pkgutil
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ltga.core.errors import SpecError
from ltga.core.function import UserFunction
from ltga.core.text import describe, one_line


def load_function(name: str) -> Callable[..., Any]:
    """As `python -m` does, this looks for the module in the current folder first."""
    module, _, attribute = name.partition(":")
    if not module or not attribute or module.endswith(".py") or os.sep in module:
        raise SpecError(f"name a function as MODULE:FUNCTION, such as model:score, not {name!r}")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except Exception as error:
        raise SpecError(one_line(f"cannot load {name}: {describe(error)}")) from None
    if not callable(function):
        raise SpecError(one_line(f"{name} is not a function but {function!r:.80}"))
    return function


def check_function(name: str) -> None:
    load_function(name)


def call_by_name(name: str, argument: Any) -> Any:
    return load_function(name)(argument)


def _serve(name: str, batch: bool, connection: Connection) -> None:
    try:
        function = load_function(name)
    except SpecError as error:
        connection.send_bytes(str(error).encode())
        return
    connection.send_bytes(b"")
    while True:
        news, objectives, rows = connection.recv()
        if news is not None:
            variables = news
        user_function = UserFunction(function, variables, batch, objectives)
        candidates = np.frombuffer(rows, np.uint8).reshape(-1, variables.width)
        answers = user_function.evaluate(np.arange(len(candidates)), candidates)
        connection.send_bytes(msgspec.msgpack.encode(answers.each()))


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(sys.argv[1], sys.argv[2] == "1", Connection(int(sys.argv[3])))
