"""Kernels that climb, anneal and mix on a draft."""
