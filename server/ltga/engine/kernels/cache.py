"""Keeps compiled kernels on disk, safely across upgrades and between processes."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

_IMPORT = re.compile(rb"^from ltga\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def source_digest(file: Path) -> str:
    """Of the file and all of ltga that it imports, directly or not."""
    sources, waiting = {}, [file]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path], imported = _read(path)
            waiting += imported
    return hashlib.sha256(b"".join(sorted(sources.values()))).hexdigest()[:16]


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """The digest of its source, and the modules of ltga that it imports."""
    source = file.read_bytes() if file.is_file() else b""
    imported = []
    for dotted, names in _IMPORT.findall(source):
        for root in _roots():
            module = Path(root, *dotted.decode().split("."))
            members = re.findall(r"\w+", names.decode())
            if module.is_dir():
                imported += [module / f"{name}.py" for name in ("__init__", *members)]
            else:
                imported.append(module.with_suffix(".py"))
    return hashlib.sha256(source).digest(), list(filter(Path.is_file, imported))


@cache
def _roots() -> list[str]:
    return list(sys.modules["ltga"].__path__)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba notices a change only in a function's own file, so its folder is named for the rest."""

    def __init__(self, function: Callable[..., Any]) -> None:
        chosen = numba.config.CACHE_DIR
        root = Path(chosen or platformdirs.user_cache_dir("ltga"), numba.__version__)
        digest = source_digest(Path(function.__code__.co_filename))
        numba.config.CACHE_DIR = os.fspath(root / digest)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = chosen

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from filelock import FileLock

        # Unlocked, two processes can give one file name to different signatures.
        with suppress(OSError), FileLock(Path(self.cache_path, "lock")):
            super().save_overload(signature, compiled)
