"""Handing candidates to evaluators: batch sizes, fairness, retries and deadlines.

This logic does no input or output. A server drives it from its event loop, and `local` from the
search's own thread.
"""
