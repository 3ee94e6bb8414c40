"""What the benchmarks against other optimizers share."""
