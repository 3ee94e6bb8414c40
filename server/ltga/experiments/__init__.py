"""Experiments that compare algorithms and metrics, and the pictures of them and of single runs."""
