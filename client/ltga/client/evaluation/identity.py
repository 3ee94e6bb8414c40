"""Telling one evaluating program from another, so that a run gets the answers of one only."""

# ruff: noqa: PTH113
import hashlib
import os
import shutil
import sys
from collections.abc import Sequence
from os.path import isfile  # Path.is_file raises on an argument too long to be a file's name.
from pathlib import Path


def command_identity(words: Sequence[str]) -> str:
    """From the command's words, with its own code by content, wherever that lies.

    A program on the PATH, such as an interpreter, differs between machines and counts by its name;
    its first argument may be a script. Other files count by name, as one may be a log that grows.
    """
    name, arguments = Path(words[0]).name, words[1:]
    if isfile(words[0]) and not shutil.which(name):
        script, parts = None, [_digest(words[0])]
    else:
        script, parts = next((word for word in arguments if word[:1] != "-"), None), [name]
    for word in arguments:
        is_code = isfile(word) and (word == script or os.access(word, os.X_OK))
        parts.append(_digest(word) if is_code else word)
    return _identity(Path(script).name if script and isfile(script) else name, parts)


def function_identity(name: str) -> str:
    """From MODULE:FUNCTION and the module's source, which is found without importing it."""
    module = name.partition(":")[0].replace(".", "/")
    files = [str(Path(folder, f"{module}.py")) for folder in ["", *sys.path]]
    return _identity(name, [name, next(map(_digest, filter(isfile, files)), "")])


def _digest(path: str) -> str:
    if not os.access(path, os.R_OK):
        return path
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identity(name: str, parts: Sequence[str]) -> str:
    """Arguments may be secrets, so only their hash goes to the server."""
    return f"{name!a}"[1:-1][:80] + "@" + hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]
