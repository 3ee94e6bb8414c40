"""Updates as JSON Lines."""

from dataclasses import replace

from ltga.core.plain import plain_mapping, plain_names
from ltga.core.progress.sink import TextSink
from ltga.core.text import json_line
from ltga.core.update import Update


class JsonLines(TextSink):
    """One object a line, with every field of the update."""

    def __call__(self, update: Update) -> None:
        if update.best_values:
            inactive = update.inactive and plain_names(update.inactive)
            update = replace(
                update, best_values=plain_mapping(update.best_values), inactive=inactive
            )
        self.write(json_line(update) + "\n")
