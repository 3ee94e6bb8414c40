"""The ways that the default algorithm spends effort, beside one another."""
