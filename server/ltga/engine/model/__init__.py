"""What is fitted to a black box's evaluations."""
