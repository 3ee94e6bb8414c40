"""ltga as an Optuna sampler."""

from ltga.integrations.optuna.sampler import LtgaSampler

__all__ = ["LtgaSampler"]
