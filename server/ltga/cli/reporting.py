"""Where a run's progress and result go, for the commands that follow a run."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from ltga.cli.display import display_for
from ltga.cli.options import json_option, model_file_option, together
from ltga.cli.outcome import conclude
from ltga.cli.outputs import Outputs
from ltga.cli.status import Status
from ltga.core.errors import SpecError
from ltga.core.progress import Csv, JsonLines, Sink, TensorBoard
from ltga.core.result import Result

STDOUT = "-"

_SINKS: dict[str, Callable[..., Sink]] = {
    "jsonl": JsonLines,
    "csv": Csv,
    "tensorboard": lambda folder, append: TensorBoard(folder),  # It always adds a file.
}
_OPTIONS = [
    json_option,
    model_file_option,
    click.option("--jsonl", metavar="FILE", help="Write each update as JSON Lines; - is stdout."),
    click.option("--csv", metavar="FILE", help="Write each update as CSV; - is stdout."),
    click.option("--tensorboard", metavar="FOLDER", help="Write a TensorBoard event file."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress on stderr."),
]


@dataclass(frozen=True)
class Reporting:
    as_json: bool
    model_file: str | None
    quiet: bool
    targets: Mapping[str, str]  # by option
    is_resumed: bool  # so its files hold the run's earlier updates

    @property
    def takes_stdout(self) -> bool:
        return STDOUT in self.targets.values()

    def conclude(self, result: Result) -> Status:
        return conclude(result, self.as_json, self.model_file, stdout_taken=self.takes_stdout)

    @contextlib.contextmanager
    def progress(self, settings: Mapping[str, Any]) -> Iterator[Outputs]:
        """Gives `on_update`."""
        with Outputs() as outputs:
            for option, target in self.targets.items():
                outputs.add(target, _open(option, target, self.is_resumed))
            if not (self.quiet or (self.takes_stdout and sys.stdout.isatty())):
                outputs.add("stderr", display_for(settings))
            yield outputs


def reporting_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `reporting`."""

    @functools.wraps(command)
    def with_reporting(as_json: bool, model_file: str | None, quiet: bool, **given: Any) -> Any:
        targets = {name: target for name in _SINKS if (target := given.pop(name)) is not None}
        _check_targets(targets | ({"model-file": model_file} if model_file else {}), as_json)
        checkpoint = click.get_current_context().params.get("checkpoint")
        is_resumed = checkpoint is not None and Path(checkpoint).exists()
        reporting = Reporting(as_json, model_file, quiet, targets, is_resumed)
        return command(reporting=reporting, **given)

    decorated: Callable[..., Any] = together(_OPTIONS)(with_reporting)
    return decorated


def _check_targets(targets: Mapping[str, str], as_json: bool) -> None:
    for option in ("tensorboard", "model-file"):
        if targets.get(option) == STDOUT:
            raise SpecError(f"--{option} cannot write to stdout")
    if not (folder := Path(targets.get("model-file", "")).parent).is_dir():
        raise SpecError(f"--model-file: there is no folder {folder}")
    if targets.get("csv") == STDOUT and as_json:
        raise SpecError("--csv - and --json cannot share stdout")
    given = click.get_current_context().params
    inputs = [given.get(name) for name in ("file", "checkpoint", "interactions", "token_file")]
    others = [*inputs, *given.get("warm_start", ()), *given.get("command", ()), *targets.values()]
    taken = [Path(path).resolve() for path in others if path]
    for option, target in targets.items():
        if taken.count(Path(target).resolve()) > 1:
            raise SpecError(f"--{option} would write over {target}, which this command also uses")


def _open(option: str, target: str, append: bool) -> Sink:
    try:
        return _SINKS[option](sys.stdout if target == STDOUT else target, append=append)
    except OSError as error:
        raise SpecError(f"--{option}: cannot write {target}: {error.strerror}") from None
