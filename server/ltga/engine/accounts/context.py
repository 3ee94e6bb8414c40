"""What all the lanes of a search share."""

from dataclasses import dataclass

from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.ledger import Ledger
from ltga.engine.accounts.turns import Turns
from ltga.engine.kernels.arrays import Ints


@dataclass(frozen=True)
class Context:
    sizes: Ints  # of the variables' alphabets
    sign: float  # what turns the user's fitness into one to maximise
    ledger: Ledger
    clock: Clock
    turns: Turns
    lanes: int
