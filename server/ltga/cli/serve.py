from typing import Any

import click

from ltga import server
from ltga.cli.options import pairs_option, parameter_options
from ltga.server.options import SERVER_OPTIONS


@click.command()
@parameter_options(SERVER_OPTIONS)
@pairs_option(
    "--evaluator",
    "evaluators",
    form="POOL=HOST:PORT",
    help="An EvaluatorService for the server to dial. May be repeated. After commas, the address "
    "takes tls, tls-ca=FILE, token-file=FILE and insecure.",
)
def serve(evaluators: list[list[str]], **options: Any) -> None:
    """Run a server, until Ctrl-C or SIGTERM."""
    pools: dict[str, tuple[str, ...]] = {}
    for pool, address in evaluators:
        pools[pool] = (*pools.get(pool, ()), address)
    server.serve(server.ServerOptions(evaluators=pools, **options))
