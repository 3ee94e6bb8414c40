from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ltga.cli.connection import optional_endpoint_options
from ltga.cli.options import json_option
from ltga.cli.outcome import print_result
from ltga.cli.outcome_file import Outcomes, read_outcomes
from ltga.cli.study_options import opened_study, study_argument
from ltga.cli.terminal import say
from ltga.core.answers import told_answer
from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_bounded, read_file

if TYPE_CHECKING:
    from ltga.client import Endpoint, ServedStudy
    from ltga.engine import Study


@click.command(context_settings={"ignore_unknown_options": True})  # A fitness may be negative.
@study_argument
@click.argument("words", nargs=-1, metavar="[ID ANSWER... | FILE]")
@click.option("--add", is_flag=True, help="FILE's rows were measured elsewhere: ignore their ids.")
@json_option
@optional_endpoint_options
def tell(
    source: str, words: tuple[str, ...], add: bool, as_json: bool, endpoint: Endpoint | None
) -> None:
    """Give a study what its trials came to. With nothing to tell, or --json, print its best.

    ANSWER is a fitness, nan, or JSON such as {"fitness": 2, "violation": 1} or {"error": "why"}.
    With several objectives it is a number for each, or JSON with their names.
    FILE is what `ltga ask` printed, with the fitness filled in; - is the standard input. A row
    without an id was measured elsewhere.
    """
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    if endpoint is None and not Path(source).exists():
        raise SpecError(f"there is no checkpoint {source}; `ltga ask` begins one")
    with opened_study(source, endpoint) as study:
        told, added = _outcomes(words, add, study)
        if told:
            study.tell(told)
        for line, (candidate, answer) in added.items():
            try:
                study.add(candidate, answer)
            except SpecError as error:
                raise SpecError(f"{words[0]}: line {line}: {error}") from None
        if len(words) == 1:
            say(f"told {len(told):,} trials, and added {len(added):,}")
        if as_json or not words:  # Only then, since a result replays the search.
            print_result(study.result(), as_json)


def _outcomes(words: tuple[str, ...], add: bool, study: Study | ServedStudy) -> Outcomes:
    objectives = study.objectives
    match words:
        case []:
            return Outcomes({}, {})
        case [trial, answer] if trial.isdecimal() and not add:
            return Outcomes({int(trial): told_answer(_parsed(answer), objectives)}, {})
        case [trial, _, *_] if trial.isdecimal() and objectives and not add:
            return Outcomes(
                {int(trial): told_answer(list(map(_parsed, words[1:])), objectives)}, {}
            )
        case [file] if not file.isdecimal() or Path(file).exists():
            data = read_bounded(sys.stdin.buffer, "the input") if file == "-" else read_file(file)
            try:
                return read_outcomes(decode_text(data), objectives, study.pending, ignore_ids=add)
            except SpecError as error:
                raise SpecError(f"{file}: {error}") from None
    raise SpecError("give a trial's id and its fitness, or else one file")


def _parsed(answer: str) -> Any:
    try:
        return json.loads(answer) if answer.lstrip().startswith(("{", "[")) else float(answer)
    except (ValueError, RecursionError):
        raise SpecError(f"the answer must be a number or JSON, not {answer!r:.80}") from None
