"""Command-line options made from declared parameters."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from ltga.core.errors import SpecError
from ltga.core.objectives import DIRECTIONS
from ltga.core.parameter import Parameter, Scalar

Command = TypeVar("Command", bound=Callable[..., Any])
Decorator = Callable[[Command], Command]

_PLACEHOLDERS = {int: "N", float: "NUMBER", str: "TEXT"}
_OPPOSITES = {"maximize": "--minimize", "local_search": "--no-local-search"}

json_option = click.option("--json", "as_json", is_flag=True, help="Answer in JSON.")
model_file_option = click.option(
    "--model-file",
    type=click.Path(dir_okay=False, readable=False, writable=True),
    help="Write the terms that the run learned, as a `tables` instance.",
)
name_option = click.option("--name", default="", help="What people will know the run by.")
run_argument = click.argument("run_id", metavar="RUN")


def together(decorators: Iterable[Decorator[Any]]) -> Decorator[Any]:
    """One decorator from several; help lists their options in the given order."""
    last_first = list(decorators)[::-1]

    def decorate(command: Command) -> Command:
        for decorator in last_first:
            command = decorator(command)
        return command

    return decorate


def parameter_options(parameters: Iterable[Parameter]) -> Decorator[Any]:
    """An option that is left out arrives as None."""
    return together(map(_option, parameters))


def pairs_option(*names: str, form: str = "KEY=VALUE", help: str) -> Decorator[Any]:
    """A repeatable option, which arrives as a list of pairs."""

    def split(ctx: click.Context, option: click.Parameter, texts: list[str]) -> list[list[str]]:
        for text in texts:
            if not text.find("=") > 0:
                raise click.BadParameter(f"expected {form}, not {text!r:.80}")
        return [text.split("=", 1) for text in texts]

    return click.option(*names, metavar=form, multiple=True, callback=split, help=help)


def _objectives(pairs: list[list[str]]) -> dict[str, str]:
    short = {direction[:3]: direction for direction in DIRECTIONS}
    return {name: short.get(direction, direction) for name, direction in pairs}


def _reference(pairs: list[list[str]]) -> dict[str, float]:
    try:
        return {name: float(text) for name, text in pairs}
    except ValueError as error:
        raise SpecError(f"--reference takes NAME=NUMBER: {error}") from None


objective_option = pairs_option(
    "--objective",
    "objectives",
    form="NAME=DIRECTION",
    help="One of two to five objectives, with minimize or maximize. The result is their front.",
)
reference_option = pairs_option(
    "--reference",
    form="NAME=NUMBER",
    help="An objective's worst value of interest, from which the hypervolume is measured.",
)


def take_objectives(options: dict[str, Any]) -> dict[str, Any]:
    """Removes --objective and --reference, and returns the settings that the user gave by them."""
    settings: dict[str, Any] = {}
    for name, read in ("objectives", _objectives), ("reference", _reference):
        if pairs := options.pop(name, None):
            settings[name] = read(pairs)
            if len(settings[name]) < len(pairs):
                raise SpecError(f"--{name.removesuffix('s')} gives one name twice")
    return settings


def _option(parameter: Parameter) -> Decorator[Any]:
    flag = "--" + parameter.name.replace("_", "-")
    if parameter.type is bool:
        flags = "/".join(filter(None, [flag, _OPPOSITES.get(parameter.name)]))
        return click.option(flags, is_flag=True, default=None, help=parameter.description)

    def convert(ctx: click.Context, option: click.Parameter, text: str | None) -> Scalar | None:
        try:
            return None if text is None else parameter.convert(text)
        except SpecError:
            raise SpecError(f"{flag} must be {parameter.allowed}, not {text!r:.80}") from None

    default = "" if parameter.default is None else f" Default: {parameter.default}."
    placeholder = "|".join(parameter.choices) or _PLACEHOLDERS[parameter.type]
    return click.option(
        flag, metavar=placeholder, callback=convert, help=parameter.description + default
    )
