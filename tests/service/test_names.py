"""Runs' names, and finding runs by them."""

import asyncio
import contextlib
import uuid

import pytest
from tests.support.runs import SMALL

from ltga.core.errors import SpecError
from ltga.server import summaries
from ltga.server.store import Selection, Store
from ltga.server.workers.protocol import Needs, Plan
from ltga.v1 import spec_pb2


def test_a_name_is_kept_as_given_and_found_by_its_words(client):
    mark = uuid.uuid4().hex
    name = f"Straße 100%_ '; -- <b>👩‍🔬 {mark}"
    ended = client.submit(**SMALL, name=name)
    waiting = client.study(variables=4, name=f"Plates {mark}").id
    client.result(ended)

    def found(words, **others):
        return [run.id for run in client.runs(search=f"{words} {mark}", **others)]

    assert client.get(ended).name == name and client.get(ended).owner == ""
    assert found("") == [waiting, ended]
    assert found("STRASSE trap") == found("%") == found("finished") == found(ended[:9]) == [ended]
    assert found("running") == found("", unfinished=True) == [waiting]
    assert found("queued") == found("pl_tes") == found("plates trap") == []
    client.cancel(waiting)
    client.continue_run(ended)
    assert found("cancelled") == [waiting] and client.get(ended).name == name


@pytest.mark.parametrize("name", ["x" * 201, "two\nlines", "\x1b[2J", "a\u2028b"])
def test_a_name_is_one_short_line(client, name):
    with pytest.raises(SpecError, match=r"^name must"):
        client.solve(**SMALL, name=name)


def test_a_search_is_paged_without_gaps_or_repeats(tmp_path):
    async def pages(store):
        for number in range(20):
            run = summaries.created(spec_pb2.ProblemSpec(), b"", f"{number} r{number % 3}", "")
            await store.add(run, "", "", b"", Plan(b"", Needs(1, 1, False), None, None))
        names, before = [], 100
        while before:
            runs, before = await store.page(before, 3, Selection(search="r0"), ())
            names.append([int(run.name.split()[0]) for run in runs])
        return names

    with contextlib.closing(Store(tmp_path)) as store:
        assert asyncio.run(pages(store)) == [[18, 15, 12], [9, 6, 3], [0]]
