from typing import Any

import click

from ltga.cli.connection import client_options
from ltga.cli.job import take_given
from ltga.cli.options import parameter_options, reference_option, run_argument, take_objectives
from ltga.cli.terminal import show
from ltga.client import Client
from ltga.core.errors import SpecError
from ltga.core.settings import CONTINUABLE_SETTINGS, SCALAR_SETTINGS


@click.command("continue")
@run_argument
@parameter_options(each for each in SCALAR_SETTINGS if each.name in CONTINUABLE_SETTINGS)
@reference_option
@click.option(
    "--clear",
    type=click.Choice([name.replace("_", "-") for name in CONTINUABLE_SETTINGS]),
    metavar="OPTION",
    multiple=True,
    help="Lift one of these settings, as in --clear target.",
)
@client_options
def continue_run(run_id: str, clear: tuple[str, ...], client: Client, **options: Any) -> None:
    """Take up an ended run under new limits, and print its id.

    Limits count from the run's very beginning. One that is left out stays as it was.
    """
    changes = take_objectives(options)
    changes |= take_given(options, list(options))
    for option in clear:
        if changes.setdefault(option.replace("-", "_"), None) is not None:
            raise SpecError(f"--{option} and --clear {option} contradict each other; give one")
    show(client.continue_run(run_id, **changes).id)
