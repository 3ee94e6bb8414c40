import click

from ltga.cli.connection import client_options
from ltga.cli.options import json_option, run_argument
from ltga.cli.outcome import print_result
from ltga.client import Client


@click.command()
@run_argument
@json_option
@client_options
def cancel(run_id: str, as_json: bool, client: Client) -> None:
    """End a run, and print its best so far."""
    result = client.cancel(run_id).result
    assert result is not None, "a cancelled run has ended"
    print_result(result, as_json)
