"""Updates as JSON Lines."""

from ltga.core.progress.sink import TextSink
from ltga.core.text import json_line
from ltga.core.update import Update


class JsonLines(TextSink):
    """One object a line, with every field of the update."""

    def __call__(self, update: Update) -> None:
        self.write(json_line(update) + "\n")
