"""A user's command, and which of the two ways it is run in."""

from dataclasses import dataclass

from ltga.client.evaluation.backend import Backend


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    per_candidate: bool = False

    def backend(self) -> Backend:
        # These need POSIX, which a function does not.
        from ltga.client.evaluation.per_candidate import PerCandidate
        from ltga.client.evaluation.program import Program

        return PerCandidate(self.words) if self.per_candidate else Program(self.words)
