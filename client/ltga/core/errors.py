"""The errors that a user can cause or must hear of."""


class LtgaError(Exception):
    """Its message is one line, fit to show without a traceback."""


class SpecError(LtgaError, ValueError):
    """Bad input. The message names the field or place, and what is allowed."""


class LimitError(SpecError):
    """Input past a stated limit, or a run that cannot fit in memory."""
