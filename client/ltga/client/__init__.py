"""Solving through an ltga server. Nothing here needs numba."""

from ltga.client.client import Client
from ltga.client.endpoint import Endpoint
from ltga.client.run import Run, RunState

__all__ = ["Client", "Endpoint", "Run", "RunState"]
