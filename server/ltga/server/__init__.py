"""The gRPC server: its services, its runs' processes and its store."""

from ltga.server.options import ServerOptions

__all__ = ["ServerOptions", "serve"]


def serve(options: ServerOptions) -> None:
    """Serves until SIGTERM or SIGINT. Call it on the main thread."""
    from ltga.server import lifecycle  # worker processes import this package, and need none of it

    lifecycle.serve(options)
