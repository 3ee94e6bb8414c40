"""The server's log: one line an event."""

import json
import logging
import time

_logger = logging.getLogger("ltga.server")


def event(what: str, *, level: int = logging.INFO, **details: object) -> None:
    """Details go as ASCII JSON, so a user's text can neither end the line nor drive a terminal.

    One that is empty text is left out.
    """
    pairs = (f"{key}={json.dumps(it, default=str)}" for key, it in details.items() if it != "")
    _logger.log(level, "%s", " ".join([what, *pairs]))


def log_to_stderr() -> None:
    """Leaves alone a program that has set up logging itself."""
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler])
    _logger.setLevel(logging.INFO)
