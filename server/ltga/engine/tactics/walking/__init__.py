"""A randomised local search on a black box, which also crosses plateaus."""
