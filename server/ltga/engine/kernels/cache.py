"""Keeps compiled kernels on disk, safely across upgrades and between processes."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

ENGINE_FOLDER = Path(__file__).parent.parent


@cache
def source_digest(folder: Path, containing: bytes = b"") -> str:
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(folder.rglob("*.py")):
        if containing in (source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()[:16]


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba notices a change only in a function's own file, so the folder is named for them all."""

    def __init__(self, function: Callable[..., Any]) -> None:
        chosen = numba.config.CACHE_DIR
        root = Path(chosen or platformdirs.user_cache_dir("ltga"))
        numba.config.CACHE_DIR = os.fspath(root / source_digest(ENGINE_FOLDER, b".kernels."))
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
