"""Anneals assignments: variables of many values, one-hot groups, permutations and knapsacks."""
