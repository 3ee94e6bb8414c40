"""The errors that a user can cause or must hear of."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ltga.core.result import Result


class LtgaError(Exception):
    """Its message is one line, fit to show without a traceback."""


class SpecError(LtgaError, ValueError):
    """Bad input. The message names the field or place, and what is allowed."""


class LimitError(SpecError):
    """Input past a stated limit, or a run that cannot fit in memory."""


class RunError(LtgaError):
    """A run that started and failed. `result` holds its best so far."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result
