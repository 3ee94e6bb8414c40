"""An evolution strategy, for variables whose values have an order."""
