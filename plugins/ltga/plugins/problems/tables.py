"""Any additive problem, from `tables` JSON."""

from ltga.core.tables_json import read_tables
from ltga.engine.plugin import ProblemPlugin

plugin = ProblemPlugin(
    "A sum of look-up tables over a few variables each, from a JSON file.",
    lambda file: read_tables(file.data),
    instance="required",
)
