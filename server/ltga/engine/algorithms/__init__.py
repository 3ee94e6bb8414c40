"""The algorithms. Each is a dataclass of all its state, which is what a snapshot holds."""
