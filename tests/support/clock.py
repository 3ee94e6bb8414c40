"""A stand-in for the `time` module, so that a test decides when a deadline passes."""


class Clock:
    def __init__(self):
        self.now = 0.0

    def monotonic(self):
        return self.now
