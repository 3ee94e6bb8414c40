"""Solving through an ltga server. Nothing here needs numba."""

from ltga.client.client import Client
from ltga.client.endpoint import Endpoint
from ltga.client.run import Run, RunState
from ltga.client.study import ServedStudy
from ltga.core.additive import Term
from ltga.core.choice import Choice
from ltga.core.ranges import Integer, Real

__all__ = [
    "Choice",
    "Client",
    "Endpoint",
    "Integer",
    "Real",
    "Run",
    "RunState",
    "ServedStudy",
    "Term",
]
