"""Fits a sum of small tables to random samples, which may be rounded, bent or noisy."""
