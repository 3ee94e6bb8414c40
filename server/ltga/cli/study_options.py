"""The study that `ask` and `tell` work on: a checkpoint file, or a server's run."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ltga.client import Endpoint, ServedStudy
    from ltga.engine import Study

study_argument = click.argument("source", metavar="CHECKPOINT|RUN")


@contextlib.contextmanager
def opened_study(
    source: str, endpoint: Endpoint | None, **keywords: Any
) -> Iterator[Study | ServedStudy]:
    """`keywords` make or change a checkpoint's study."""
    if endpoint is None:
        from ltga.engine import Study

        with Study(checkpoint=source, **keywords) as study:
            yield study
    else:
        from ltga.cli.run_names import run_id_of
        from ltga.client import Client

        with Client(endpoint) as client:
            yield client.study(run_id_of(client, source))
