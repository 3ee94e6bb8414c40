"""What a model of a black box hands over."""

from typing import NamedTuple

from ltga.core.terms import Terms

LARGEST = 1e250  # A larger fitness stands for "forbidden", and would overflow in sums.


class LearnedTerms(NamedTuple):
    terms: Terms  # signed for maximising; the last is a constant
    violation_offset: float  # what their violations lack, as a table holds no negative one
