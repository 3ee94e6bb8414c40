"""What the tests and benchmarks/service.py share."""
