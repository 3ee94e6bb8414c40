"""Holds docs/python-api.md to the code: every public name, signature, field and default."""

import inspect
import re
from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from ltga import client, engine
from ltga.client import errors
from ltga.core import progress
from ltga.core.trials.sequence import Trials

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "python-api.md").read_text()
PUBLIC = {name: getattr(m, name) for m in (engine, client, progress) for name in m.__all__}
PUBLIC |= {name: kind for name, kind in vars(errors).items() if name.endswith("Error")}

# Users get these and never make them, so a table of their members stands for a signature.
RECORDS = {
    engine.Result: ("python-api.md", "Results"),
    engine.Trial: ("python-api.md", "Trials"),
    engine.Update: ("progress.md", "An update"),
    client.Run: ("python-api.md", "Runs"),
}
WITH_METHODS = {
    "result": engine.Result,
    "trial": engine.Trial,
    "trials": Trials,
    "study": engine.Study,
    "client": client.Client,
    "served": client.ServedStudy,
}
INTERNAL = {"result.with_trials", "trial.of"}
UNSIGNED = {*RECORDS, engine.Settings, engine.Terms, engine.Groups, client.ServedStudy}


def signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return f"{name}{inspect.Signature(bare)}".replace("<factory>", "...").replace("'", '"')


def public_forms():
    for name, member in PUBLIC.items():
        has_own_arguments = inspect.isclass(member) and inspect.isfunction(member.__init__)
        is_plain = inspect.isclass(member) and issubclass(member, Exception | str)
        if (inspect.isfunction(member) or has_own_arguments) and not is_plain:
            yield name if member in UNSIGNED else signature(name, member)
        else:
            yield name
    for owner, kind in WITH_METHODS.items():
        for name, member in vars(kind).items():
            if not name.startswith("_") and (dotted := f"{owner}.{name}") not in INTERNAL:
                if inspect.isfunction(member):
                    yield signature(dotted, member)
                elif isinstance(member, property):
                    yield dotted


def rows_under(page, heading):
    """The cells of the section's tables, without their headers."""
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", (DOCS / page).read_text(), re.S | re.M)
    return [line.split(" | ") for line in section[1].splitlines() if line.startswith("| `")]


def names_in(cell):
    return re.findall(r"`(\w+)`", cell)


def test_every_public_name_is_there_with_its_signature():
    spans = {" ".join(span.split()) for span in re.findall(r"(?<!`)`([^`]+)`(?!`)", PAGE)}
    assert [form for form in public_forms() if form not in spans] == []


def test_every_signature_is_of_a_public_name():
    first_cells = re.findall(r"^(?:\| )?(`[^|\n]*)", PAGE, re.M)
    written = re.findall(r"`([\w.]+\([^`]*\))`", " ".join(first_cells))
    assert len(written) > 40
    assert set(written) - set(public_forms()) == set()


@pytest.mark.parametrize("kind", RECORDS)
def test_a_record_has_the_fields_of_its_table(kind):
    listed = {name for cells in rows_under(*RECORDS[kind]) for name in names_in(cells[0])}
    assert listed == {field.name for field in fields(kind)}


def test_settings_have_their_defaults():
    listed = {names_in(row[0])[0]: row[1] for row in rows_under("python-api.md", "Settings")}
    defaults = {
        field.name: field.default_factory() if field.default is MISSING else field.default
        for field in fields(engine.Settings)
    }
    written = {name: f"`{value!r}`".replace("'", '"') for name, value in defaults.items()}
    empty = {
        name: "empty"
        for name, value in defaults.items()
        if value not in (None, False) and not value
    }
    assert listed == written | empty | {"minimize": "`None`"}


@pytest.mark.parametrize("kind", [engine.StopReason, client.RunState])
def test_every_state_is_named(kind):
    assert [state for state in kind if f"`{state}`" not in PAGE] == []
