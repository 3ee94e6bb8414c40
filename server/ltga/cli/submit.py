import click

from ltga.cli.connection import client_options
from ltga.cli.job import Job, job_options
from ltga.cli.options import name_option
from ltga.cli.terminal import show
from ltga.client import Client


@click.command()
@job_options
@name_option
@click.option("--request-id", metavar="TEXT", help="Submitting it again gives the same run.")
@client_options
def submit(job: Job, name: str, request_id: str | None, client: Client) -> None:
    """Queue a run on a server, and print its id.

    It runs no program: `ltga evaluate` serves the pool of the problem `remote`.
    """
    show(client.submit(job.problem, name=name, request_id=request_id, **job.settings))
