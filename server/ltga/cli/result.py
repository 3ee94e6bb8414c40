import click

from ltga.cli.connection import client_options
from ltga.cli.options import json_option, model_file_option, run_argument
from ltga.cli.outcome import conclude, even_if_failed
from ltga.cli.status import Status
from ltga.client import Client


@click.command()
@run_argument
@click.option("--wait", is_flag=True, help="Wait for the run to end.")
@json_option
@model_file_option
@client_options
def result(
    run_id: str, wait: bool, as_json: bool, model_file: str | None, client: Client
) -> Status:
    """Print the result of a run that has ended."""
    return conclude(even_if_failed(lambda: client.result(run_id, wait=wait)), as_json, model_file)
