"""Learning a black box as a sum of small terms, from its evaluations."""
