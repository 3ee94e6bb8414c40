"""Updates as TensorBoard event files."""

import os
from pathlib import Path

from ltga.core.errors import LtgaError
from ltga.core.progress.sink import Sink, measures_of
from ltga.core.update import Update


class TensorBoard(Sink):
    """Adds an event file to a folder, with a scalar for each measure and evaluations as steps."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        try:
            from tensorboard.summary import Writer
        except ModuleNotFoundError:
            raise LtgaError("TensorBoard output needs: pip install tensorboard") from None
        # An absolute path cannot be taken for the URL of a remote file system.
        self._writer = Writer(str(Path(folder).absolute()))

    def __call__(self, update: Update) -> None:
        for name, value in measures_of(update).items():
            if value is not None and name not in ("sequence", "evaluations"):
                self._writer.add_scalar(name, value, update.evaluations)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
