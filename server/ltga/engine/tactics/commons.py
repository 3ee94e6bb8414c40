"""What the tactics share."""

from dataclasses import dataclass, field

from ltga.engine.algorithms.pyramid import Pyramid
from ltga.engine.individual import Individual
from ltga.engine.tactics.tempering import Tempering


@dataclass
class Commons:
    waiting: list[Individual]  # to go up the pyramid before any random solution
    pyramid: Pyramid = field(default_factory=Pyramid)
    tempering: Tempering = field(default_factory=Tempering)
