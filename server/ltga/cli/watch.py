import click

from ltga.cli.connection import client_options
from ltga.cli.options import run_argument
from ltga.cli.outcome import even_if_failed
from ltga.cli.reporting import Reporting, reporting_options
from ltga.cli.status import Status
from ltga.client import Client


@click.command()
@run_argument
@reporting_options
@client_options
def watch(run_id: str, reporting: Reporting, client: Client) -> Status:
    """Follow a run from its beginning, and print its result.

    Ctrl-C ends the watching, not the run.
    """
    with reporting.progress(vars(client.get(run_id).settings)) as on_update:
        result = even_if_failed(lambda: client.result(run_id, on_update=on_update))
    return reporting.conclude(result)
