"""What all the lanes of a search share."""

from dataclasses import dataclass

from ltga.core.constraints import Constraints
from ltga.core.variables import Variables
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.ledger import Ledger
from ltga.engine.accounts.turns import Turns
from ltga.engine.kernels.arrays import Ints


@dataclass(frozen=True)
class Context:
    variables: Variables
    sign: float  # what turns the user's fitness into one to maximise
    ledger: Ledger
    clock: Clock
    turns: Turns
    lanes: int
    constraints: Constraints | None = None
    other_signs: tuple[float, ...] = ()  # With several objectives, `sign` is that of the first.

    @property
    def sizes(self) -> Ints:
        """Of the variables' alphabets. A solution may have more bytes, which moves leave alone."""
        return self.variables.sizes
