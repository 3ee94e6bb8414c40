"""A missing optional dependency, as one line."""

import functools
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from ltga.core.errors import LtgaError


def needing_experiments(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def checked(**given: Any) -> Any:
        if not (find_spec("matplotlib") and find_spec("scipy")):
            raise LtgaError("this command needs matplotlib and scipy: pip install matplotlib scipy")
        return command(**given)

    return checked
