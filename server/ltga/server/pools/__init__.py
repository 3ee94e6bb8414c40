"""The server's pools of remote evaluators, and a run's line to its pool."""

from ltga.server.pools.link import PoolEvaluator
from ltga.server.pools.pools import Pools

__all__ = ["PoolEvaluator", "Pools"]
