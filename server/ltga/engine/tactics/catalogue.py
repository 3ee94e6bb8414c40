"""The tactics. A new one needs only its file and a line here. In a tie, the earlier goes first."""

from typing import get_args

from ltga.engine.tactics.annealing import Annealing
from ltga.engine.tactics.bayesian import Bayesian
from ltga.engine.tactics.clauses.metropolis import Metropolis
from ltga.engine.tactics.clauses.propagation import Propagation
from ltga.engine.tactics.clauses.weighting import Weighting
from ltga.engine.tactics.elimination.tactic import Elimination
from ltga.engine.tactics.evolution.tactic import Evolution
from ltga.engine.tactics.front.aiming import AimedMixing, AimedWalking
from ltga.engine.tactics.front.bayesian import FrontBayesian
from ltga.engine.tactics.front.breeding import Breeding
from ltga.engine.tactics.front.modelling import Modelling
from ltga.engine.tactics.front.redrawing import Redrawing
from ltga.engine.tactics.learning import Learning
from ltga.engine.tactics.merging.tactic import Merging
from ltga.engine.tactics.mixing import Mixing
from ltga.engine.tactics.reassigning.tactic import Reassigning
from ltga.engine.tactics.regressing import Regressing
from ltga.engine.tactics.tabu.tactic import Tabu
from ltga.engine.tactics.tactic import Tactic
from ltga.engine.tactics.walking.tactic import Walking

# A union, so that a snapshot can be read back by its type.
# fmt: off
AnyTactic = (
    Bayesian
    | Elimination
    | Weighting
    | Metropolis
    | Propagation
    | Reassigning
    | Tabu
    | Annealing
    | Merging
    | Evolution
    | Walking
    | Learning
    | Regressing
    | Mixing
)
# fmt: on
TACTICS: tuple[type[Tactic], ...] = get_args(AnyTactic)

# With several objectives.
AnyFrontTactic = FrontBayesian | Modelling | AimedWalking | Breeding | AimedMixing | Redrawing
FRONT_TACTICS: tuple[type[Tactic], ...] = get_args(AnyFrontTactic)
