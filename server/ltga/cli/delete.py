import click

from ltga.cli.connection import client_options
from ltga.cli.run_names import run_id_of
from ltga.client import Client


@click.command()
@click.argument("run_ids", metavar="RUN...", nargs=-1, required=True)
@client_options
def delete(run_ids: tuple[str, ...], client: Client) -> None:
    """Remove ended runs from the server's store."""
    for run_id in run_ids:
        client.delete(run_id_of(client, run_id))
