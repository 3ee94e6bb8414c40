"""From a population to a linkage tree and its masks."""
