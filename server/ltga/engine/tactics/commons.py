"""What the tactics share."""

from dataclasses import dataclass, field

from ltga.engine.algorithms.pyramid import Pyramid
from ltga.engine.individual import Individual
from ltga.engine.lanes.terms import TermLane


@dataclass
class Commons:
    waiting: list[Individual]  # to go up the pyramid before any random solution
    pyramid: Pyramid = field(default_factory=Pyramid)
    typical_loss: float = 0.0  # of a move from a local optimum; it sets the temperatures

    def anneal(self, lane: TermLane, sweeps: int) -> None:
        self.typical_loss = self.typical_loss or lane.typical_loss()
        lane.anneal(sweeps, self.typical_loss)
