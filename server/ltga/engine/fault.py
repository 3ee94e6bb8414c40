"""What to say of an exception in a plugin."""

import traceback
from pathlib import Path

from ltga.core.text import describe, one_line


def fault_in_plugin(error: BaseException) -> str:
    """With the last line that ran in the file that was called. Catch it right at that call."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return one_line(describe(error)) + place
