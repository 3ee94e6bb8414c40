"""Any additive problem, from `tables` JSON."""

from ltga.engine import ProblemPlugin, read_tables

plugin = ProblemPlugin(
    "A sum of look-up tables over a few variables each, from a JSON file.",
    lambda file: read_tables(file.data),
    instance="required",
)
