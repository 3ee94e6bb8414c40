"""Waiting for one file descriptor. `select.select` would refuse those numbered from 1,024."""

import select


def ready(descriptor: int, event: int, seconds: float) -> bool:
    poller = select.poll()
    poller.register(descriptor, event)
    return bool(poller.poll(max(0.0, seconds) * 1000))
