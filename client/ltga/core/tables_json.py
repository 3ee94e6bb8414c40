"""`tables` JSON: any additive problem as a file, and so as a message to a server."""

import codecs
import json
import re
from collections.abc import Iterator

import msgspec

from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text
from ltga.core.objectives import Objectives
from ltga.core.problem import Problem
from ltga.core.term_list import ObjectiveTerms
from ltga.core.terms import Terms
from ltga.core.text import one_line
from ltga.core.variables import Variables
from ltga.core.variables_file import unrepeated, variables_from_text


class _Term(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    variables: list[int | str]
    table: list[float] | None = None
    violations: list[float] | None = None
    weights: list[int] | None = None
    objective: str | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    variables: msgspec.Raw
    # Decoded one by one: as Python objects, all terms together take ten times their file's size.
    terms: list[msgspec.Raw]
    sense: str | msgspec.UnsetType = msgspec.UNSET
    objectives: dict[str, str] | None = None
    comment: str = ""


def read_tables(data: bytes) -> Problem:
    decode_text(data)  # Only as a check: kept beside the bytes, the text would double the memory.
    file = _decode(data.removeprefix(codecs.BOM_UTF8))
    if file.sense not in ("maximize", "minimize", msgspec.UNSET):
        raise SpecError(f'sense must be "maximize" or "minimize", not {file.sense!r:.80}')
    if file.objectives is not None and file.sense is not msgspec.UNSET:
        raise SpecError("each objective has its own direction; leave out sense")
    variables = variables_from_text(bytes(file.variables).decode())
    listed = ObjectiveTerms(variables, Objectives.parse(file.objectives))
    decode_term = msgspec.json.Decoder(_Term).decode
    for number, raw in enumerate(file.terms):
        try:
            term = decode_term(raw)
            keys = 5 - msgspec.structs.astuple(term).count(None)
            if bytes(raw).count(b":") > keys:
                _check_keys(bytes(raw))
            # Many tools reorder an object's keys, which would change what a position means.
            if variables.named and int in map(type, term.variables):
                raise SpecError("variables that have names must be given by name")
            layout = listed.first.layout(term.variables, term.weights)
            listed.add(term.objective, layout, term.table, term.violations)
        except SpecError as error:
            raise type(error)(f"terms[{number}]: {error}") from None
        except msgspec.DecodeError as error:
            raise SpecError(f"terms[{number}]: {one_line(str(error))}") from None
    return listed.problem(file.sense != "minimize")


def write_tables(problem: Problem) -> bytes:
    if problem.terms is None:
        raise SpecError("only a problem with terms can be written as tables")
    encode = msgspec.json.encode
    parts = zip((problem.terms, *problem.other_terms), problem.objectives or [None], strict=True)
    terms = (term for part, name in parts for term in each_term(part, problem.variables, name))
    sense = "maximize" if problem.maximize else "minimize"
    return b'{"%b":%b,"variables":%b,"terms":[\n%b\n]}\n' % (
        b"objectives" if problem.objectives else b"sense",
        encode(problem.objectives or sense),
        encode(problem.variables.plain()),
        b",\n".join(map(encode, terms)),
    )


def _decode(data: bytes) -> _File:
    try:
        parts = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        if data.count(b":") > sum(1 + bytes(part).count(b":") for part in parts.values()):
            _check_keys(data)
        if "objectives" in parts:
            _check_keys(bytes(parts["objectives"]))
        return msgspec.json.decode(data, type=_File)
    except msgspec.ValidationError as error:
        raise SpecError(one_line(str(error))) from None
    except RecursionError:
        raise SpecError("the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(byte[1]) if byte else None) + 1
        raise SpecError(f"line {line}: {error}") from None


def _check_keys(data: bytes) -> None:
    """msgspec keeps the last of two equal keys. This is slow, so only a spare colon calls it."""
    try:
        json.loads(data, object_pairs_hook=lambda pairs: len(unrepeated(pairs)))
    except ValueError as error:
        raise SpecError(str(error)) from None


def each_term(terms: Terms, variables: Variables, objective: str | None = None) -> Iterator[_Term]:
    starts, sizes = terms.starts.tolist(), variables.sizes.tolist()
    names = variables.plain_names
    for start, end, base in zip(starts, starts[1:], terms.bases.tolist(), strict=False):
        members, strides = terms.members[start:end].tolist(), terms.strides[start:end].tolist()
        first, last, full = base, base, True
        for member, stride in zip(reversed(members), reversed(strides), strict=True):
            full = full and stride == last - first + 1
            span = stride * (sizes[member] - 1)
            first, last = first + min(span, 0), last + max(span, 0)
        table, violations = terms.values[first : last + 1], terms.violations[first : last + 1]
        constraint = violations.tolist() if len(violations) and violations.any() else None
        listed = [names[member] for member in members] if names else members
        yield _Term(listed, table.tolist(), constraint, None if full else strides, objective)
