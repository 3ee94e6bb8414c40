"""What a model of a black box hands over."""

from typing import NamedTuple

from ltga.core.terms import Terms


class LearnedTerms(NamedTuple):
    terms: Terms  # signed for maximising; the last is a constant
    violation_offset: float  # what their violations lack, as a table holds no negative one
