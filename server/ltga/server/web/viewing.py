"""The page over checkpoint files, with no server behind it."""

import asyncio
import os
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from ltga.core.log.file import CheckpointFile
from ltga.server import access
from ltga.server.access import Caller, Role, TokenGate, peers
from ltga.server.log import log_to_stderr
from ltga.server.options import ServerOptions
from ltga.server.web.site import serving
from ltga.server.web.viewed import ViewedFiles

Announce = Callable[[str, str | None], None]  # is told the URL, and any token that was made up


def view(paths: Sequence[Path], options: ServerOptions, announce: Announce) -> None:
    """Until Ctrl-C. Of the options, it takes `web` and those of access."""
    assert options.web
    log_to_stderr()
    access.check_exposure(options.web, options)
    for path in paths:
        CheckpointFile(path, writes=False).close()
    os.environ["PYTHONSAFEPATH"] = "1"  # or a reader would import from the working folder
    asyncio.run(_view(paths, options, announce))


async def _view(paths: Sequence[Path], options: ServerOptions, announce: Announce) -> None:
    token = gate = None
    if not (options.token_file or options.insecure or peers.can_tell_users_apart()):
        token = secrets.token_urlsafe(16)
        gate = TokenGate({token: Caller("", Role.VIEWER)})
    async with serving(options, ViewedFiles(paths), gate) as url:
        announce(url, token)
        await asyncio.Event().wait()
