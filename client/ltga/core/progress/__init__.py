"""Progress for other tools. Each sink is an `on_update` callback, and a context manager."""

from ltga.core.progress.csv_rows import Csv
from ltga.core.progress.json_lines import JsonLines
from ltga.core.progress.sink import Sink
from ltga.core.progress.tensorboard import TensorBoard

__all__ = ["Csv", "JsonLines", "Sink", "TensorBoard"]
