import contextlib
import os
import signal
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from ltga.cli.options import parameter_options
from ltga.cli.signals import on_termination
from ltga.cli.terminal import say, show
from ltga.server import ServerOptions
from ltga.server.options import SERVER_OPTIONS
from ltga.server.web import require_extra

ACCESS = "tls_cert", "tls_key", "token_file", "insecure"


@click.command()
@click.argument(
    "checkpoints",
    metavar="CHECKPOINT...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@click.option(
    "--web",
    metavar="HOST:PORT",
    default="127.0.0.1:0",
    help="Where to serve the page. Default: a free port of 127.0.0.1.",
)
@click.option(
    "--open/--no-open",
    "opens",
    default=None,
    help="Open a browser. Default: from a terminal on a desktop.",
)
@parameter_options(each for each in SERVER_OPTIONS if each.name in ACCESS)
def view(checkpoints: tuple[Path, ...], opens: bool | None, **options: Any) -> None:
    """Show checkpoints in a browser, live while their runs go on, until Ctrl-C."""
    require_extra()
    from ltga.server.web import viewing

    def announce(url: str, token: str | None) -> None:
        show(url)
        if token:
            say(f"sign in with the token {token}")
        if _is_at_a_desktop() if opens is None else opens:
            # Some browsers hold their caller until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    on_termination(signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        viewing.view(checkpoints, ServerOptions(**options), announce)


def _is_at_a_desktop() -> bool:
    """Without a display, `webbrowser` would start a text browser in this terminal."""
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(has_display)
