"""A damaged file gets one line with the place and the cause."""

import bz2
import gzip
import lzma
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltga.core import instance_file
from ltga.core.errors import LimitError, SpecError
from ltga.engine import load_problem

BIG = 2**52


def tables(term, variables="2"):
    return f'{{"variables": {variables}, "terms": [{{"variables": [], "table": [0]}},\n{term}]}}'


DAMAGED = [
    ("maxsat", "c only\n", "the file is empty"),
    ("maxsat", "p cnf 3\n", "line 1: expected the header"),
    ("maxsat", "p cnf 3 -1\n", "line 1: expected the header"),
    ("maxsat", "p wcnf 3 1 top\n1 1 0", "line 1: expected the header"),
    ("maxsat", "p cnf 0 0\n", "line 1: a problem needs at least 1 variable"),
    ("maxsat", "p cnf 3 2\n1 2 0\n", "line 2: only 1 of the 2 clauses"),
    ("maxsat", "p cnf 3 1\n1 2 0\n3 0\n", "line 3: more clauses than the 1"),
    ("maxsat", "p cnf 3 3\n1 2 0\n-1 3", "line 3: the last clause has no 0"),
    ("maxsat", "p cnf 3 2\n1 0\n-4 0\n", "line 3: the clause has the literal -4"),
    ("maxsat", "p cnf 3 1\n1 -0 2 0\n", "line 2: the clause has the literal 0"),
    ("maxsat", "p cnf 3 1\n1 x 0\n", "line 2: expected integer literals, not '1 x'"),
    ("maxsat", f"p cnf 3 1\n{2**70} 0\n", "line 2: expected integer literals"),
    ("maxsat", "p cnf 3 1\n1 0\np cnf 3 1\n", "line 3: expected integer literals"),
    ("maxsat", "p cnf 3 1\n1 0\n%\n2 0\n", "line 4: expected nothing but 0"),
    ("maxsat", "h 1 0\n0\n2 -1 0\n", "line 2: expected a header, or a weight"),
    ("maxsat", "p wcnf 3 1 5\n-2 1 0\n", "line 2: expected a clause's weight"),
    ("maxsat", "h 1 2 0\nnan 1 0\n", "line 2: expected a clause's weight"),
    ("maxsat", "h 1 2\n3 1 0\n", "line 1: expected a header, or a weight or h"),
    ("maxsat", 'c{\nc "ncls": 3,\nc}\nh 1 0\n2 -1 0\n', "line 5: only 2 of the 3 clauses"),
    ("maxsat", f"h {10**9} 0\n", "line 1: the clause has the literal 1000000000"),
    ("maxcut", "1 2 1\n2 3 1\n", "line 1: expected the header 'VERTICES EDGES'"),
    ("maxcut", "3 2\n1 2 1\n", "line 2: only 1 of the 2 edges"),
    ("maxcut", "3 1\n1 2 1\n\n2 3 1\n", "line 4: more edges than the 1"),
    ("maxcut", "3 2\n1 2 1\n2 3", "line 3: expected two variables and a weight"),
    ("maxcut", "3 2\n1 2\n2 3 5", "line 3: expected no weight"),
    ("maxcut", "3 1\n0 1 1\n", "line 2: variables are numbered 1 to 3, not 0"),
    ("maxcut", "3 1\n1 2.5 1\n", "line 2: variables are numbered 1 to 3, not 2.5"),
    ("maxcut", "3 1\n1 2 1,5\n", "line 2: expected numbers, not '1 2 1,5'"),
    ("maxcut", "3 1\n1 2 1e999\n", "line 2: a weight must be finite"),
    ("maxcut", "3 1\n1 2 \x1b[2J\n", r"line 2: expected numbers, not '1 2 \x1b[2J'"),
    ("maxcut", "3 1\n1 2 1\n".encode("utf-16"), "line 1: not UTF-8 text"),
    ("maxcut", gzip.compress(b"3 1\n1 2 1\n", mtime=0), "a compressed file needs its .gz"),
    ("spin-glass", "3 1\n2 2 1\n", "line 2: a spin is coupled to itself"),
    ("qubo", "0 0 1\n", "line 1: expected the header 'p qubo"),
    ("qubo", "p qubo 0 2 2 0\n0 0 1\n", "line 2: only 1 of the 2 nodes"),
    ("qubo", "p qubo 0 2 0 1\n", "line 1: only 0 of the 1 couplers"),
    ("qubo", "p qubo 0 2 0 1\n1 2 1\n", "line 2: variables are numbered 0 to 1, not 2"),
    ("tables", '{"variables": 2,\n"terms": [\n', "line 3: Input data was truncated"),
    ("tables", b'{"variables": 2,\n"\xff": 1}', "line 2: not UTF-8 text"),
    ("tables", '{"variables": 2}', "missing required field `terms`"),
    ("tables", '{"variables": 2, "terms": [], "sense": "min"}', 'sense must be "maximize" or'),
    ("tables", '{"variables": 2, "terms": [], "sen\\nse": 1}', "unknown field"),
    ("tables", '{"variables": ' + "[" * 100_000, "nested too deeply"),
    ("tables", tables('{"variables": [0], "table": [NaN, 1]}'), "line 2: JSON is malformed"),
    ("tables", tables('{"variables": [0], "table": [1]}'), "terms[1]: table needs 2 entries"),
    ("tables", tables('{"variables": [0], "table": [1, "2"]}'), "terms[1]: Expected `float`"),
    ("tables", tables('{"variables": [0], "violation": [0, 1]}'), "unknown field `violation`"),
    ("tables", tables('{"variables": [0], "violations": [0, -1]}'), "must be 0 or more"),
    ("tables", tables('{"variables": [0]}'), "terms[1]: a term needs a table"),
    ("tables", tables('{"variables": [2], "table": [0, 1]}'), "numbered 0 to 1, not 2"),
    ("tables", tables('{"variables": [-1], "table": [0, 1]}'), "numbered 0 to 1, not -1"),
    ("tables", tables('{"variables": [0, 0], "table": [0, 1, 2, 3]}'), "listed twice"),
    ("tables", tables('{"variables": [0], "table": [0, 1]}', '{"a": "bool"}'), "given by name"),
    ("tables", tables('{"variables": ["b"], "table": [0, 1]}', '{"a": "bool"}'), "named 'b'"),
    ("tables", tables('{"variables": [0], "weights": [1, 1], "table": [0]}'), "weights needs 1"),
    ("tables", '{"variables": 2, "terms": [], "terms": []}', "'terms' appears twice"),
    ("tables", '{"variables": 2, "terms": [], "v\\u0061riables": 3}', "'variables' appears twice"),
    ("tables", tables('{"variables": [], "table": [1], "table": null}'), "terms[1]: the name"),
    ("tables", tables("{}", '{"a:": {"min": 1, "max": 2, "max": 3}}'), "'max' appears twice"),
    ("remote", '{"a": "bool",\n"a": [1]}', "the name 'a' appears twice"),
    ("remote", '{"a": "bool",\n}', "line 2 column 1"),
]
TOO_LARGE = [
    ("maxsat", "p cnf 1000000000 1\n1 0\n", "line 1: 1,000,000,000 variables is past the limit"),
    ("maxcut", "1000000000 1\n1 2 1\n", "line 1: 1,000,000,000 variables is past the limit"),
    ("qubo", "p qubo 0 1000000000 0 0\n", "line 1: 1,000,000,000 variables is past the limit"),
    ("tables", '{"variables": 1000000000, "terms": []}', "1,000,000,000 is past the limit"),
    ("tables", tables(f'{{"variables": {list(range(99))}, "table": [0]}}', "99"), "terms[1]"),
    ("maxsat", f"p wcnf 1 1 {2**63}\n{2**63 - 1} 1 0\n", "line 2: the weight 92233720368547758"),
    ("maxsat", f"{BIG} 1 0\n{BIG} 2 0\n", "too large to add exactly"),
    ("maxcut", f"3 2\n1 2 {BIG}\n2 3 -{BIG}\n", "too large to add exactly"),
    ("maxcut", "3 2\n1 2 1e308\n2 3 1e308\n", "too large to add exactly"),
    ("qubo", f"p qubo 0 2 1 1\n0 0 {BIG}\n0 1 {BIG}\n", "too large to add exactly"),
    ("tables", tables(f'{{"variables": [0], "table": [0, {2 * BIG + 1}]}}'), "too large to add"),
]


@pytest.mark.parametrize(
    ("plugin", "content", "message"), DAMAGED + TOO_LARGE, ids=lambda value: repr(value)[:30]
)
def test_the_message_names_file_place_and_cause(read, plugin, content, message):
    kind = LimitError if (plugin, content, message) in TOO_LARGE else SpecError
    with pytest.raises(kind, match=f"^input: .*{re.escape(message)}") as raised:
        read(plugin, content)
    assert str(raised.value).isprintable()


def test_the_largest_exact_sum_is_accepted(read, score):
    assert score(read("maxsat", f"{BIG} 1 0\n{BIG - 1} 2 0\n"), [0, 0]) == (2**53 - 1, 0)


def test_a_colon_in_text_is_no_repeated_key(read, score):
    term = '{"variables": ["a:b"], "table": [3, 4], "weights": null}'
    text = f'{{"comment": "terms: 1", "variables": {{"a:b": "bool"}}, "terms": [{term}]}}'
    assert score(read("tables", text), [1]) == (4, 0)


def test_a_cnf_that_lost_its_header_is_not_taken_for_wcnf(read):
    with pytest.raises(SpecError, match="line 1: expected the header"):
        read("maxsat", "1 2 0\n2 -1 0\n", "formula.cnf")


WHOLE = [
    ("maxsat", b"p cnf 12 2\n1 -12 0\n3"),
    ("maxsat", b"p wcnf 12 2 50\n50 1 -2 0\n10 10 -12 0"),
    ("maxcut", b"12 2\n1 2 5\n10 12 3"),
    ("qubo", b"p qubo 0 12 1 1\n1 1 5\n10 11 3"),
    ("tables", tables('{"variables": [1], "table": [0, 1]}').encode()),
]


@pytest.mark.parametrize(("plugin", "data"), WHOLE)
def test_a_file_cut_anywhere_is_refused(read, plugin, data):
    assert len(read(plugin, data).terms) == 2
    for length in range(len(data)):
        with pytest.raises(SpecError):
            read(plugin, data[:length])


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    sample=st.sampled_from(WHOLE),
    place=st.integers(0, 100),
    junk=st.binary(max_size=3) | st.text('0129-+.e hpc%#\n[]{}",', max_size=4).map(str.encode),
)
def test_no_damage_crashes_a_reader(read, score, sample, place, junk):
    plugin, data = sample
    place %= len(data)
    try:
        problem = read(plugin, data[:place] + junk + data[place + 1 :])
    except SpecError as error:
        assert "the plugin failed" not in str(error)
        assert str(error).isprintable()
    else:
        assert abs(score(problem, problem.variables.sizes - 1)[0]) < 2**53


@pytest.mark.parametrize(("name", "module"), [("a.gz", gzip), ("a.bz2", bz2), ("a.xz", lzma)])
def test_damaged_archives(read, name, module):
    plain = b"3 1\n1 2 1\n"
    whole = module.compress(plain)
    for data in (whole[:-4], plain * 9, whole[:20] + b"\xff\xff" + whole[22:]):
        with pytest.raises(SpecError, match=f"^{name}: cannot be decompressed"):
            read("maxcut", data, name)


def test_an_archive_is_not_unpacked_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(instance_file, "MAX_INSTANCE_BYTES", 1000)
    with pytest.raises(LimitError, match="more than the limit of 1,000 bytes"):
        read("maxcut", gzip.compress(b"\n" * 1001), "a.gz")


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(SpecError, match=r"cannot read .*absent: No such file"):
        load_problem("maxcut", tmp_path / "absent")
    with pytest.raises(SpecError, match="Is a directory"):
        load_problem("maxcut", tmp_path)
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with pytest.raises(LimitError, match="1,073,741,825 is past the limit"):
        load_problem("maxcut", tmp_path / "huge")


@pytest.mark.parametrize(
    ("plugin", "content", "parameters", "message"),
    [
        ("maxcut", None, {}, "maxcut needs an instance file"),
        ("trap", "", {}, "trap takes no instance file"),
        ("spin-glass", "2 0", {"n": 4}, "cannot go with a file"),
        ("remote", None, {}, "give either"),
        ("remote", "3", {"variables": "3"}, "give either"),
        ("remote", None, {"variables": "v.toml"}, "goes after the problem's name"),
        ("max-cut", None, {}, "problem must be one of .*maxcut, maxsat"),
    ],
)
def test_a_file_and_parameters_must_fit_the_plugin(read, plugin, content, parameters, message):
    with pytest.raises(SpecError, match=message):
        read(plugin, content, **parameters)
