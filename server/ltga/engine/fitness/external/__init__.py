"""Fitness from outside the kernels: a Python function, an executor or remote evaluators."""
