"""What becomes of a run's updates between the engine and a watcher."""

import asyncio
import contextlib
import threading

from tests.support.fronts import held_front

from ltga.client.messages import from_message
from ltga.core.evaluator import Answer
from ltga.core.front_changes import FrontChanges
from ltga.core.trials import entry as log
from ltga.core.update import Update
from ltga.server import summaries
from ltga.server.feed import MAX_ENTRIES, Feed
from ltga.server.store import Store, updates
from ltga.server.workers.protocol import Entry, Needs, Plan, Progress
from ltga.server.workers.sender import MAX_BACKLOG, UpdateSender
from ltga.v1 import run_pb2, spec_pb2


def entries(first, last, size=10):
    return [Entry(n, n % 97 == 0, bytes(size)) for n in range(first, last + 1)]


def stored_after(folder, batches):
    async def write_and_read(store):
        run = summaries.created(spec_pb2.ProblemSpec(), b"", "", "")
        await store.add(run, "", "", b"", Plan(b"", Needs(1, 0, False), None, None))
        for batch in batches:
            await store.append(run.id, Progress(batch, b""))
        kept = []
        while page := await store.events(run.id, kept[-1].sequence if kept else 0):
            kept += page
        return kept

    with contextlib.closing(Store(folder)) as store:
        return asyncio.run(write_and_read(store))


def test_the_store_thins_only_what_improves_nothing(tmp_path):
    kept = stored_after(tmp_path, [entries(n + 1, n + 500) for n in range(0, 30_000, 500)])
    assert [entry.sequence for entry in kept if entry.improves] == list(range(97, 30_000, 97))
    assert 2000 < sum(not entry.improves for entry in kept) <= 4096
    assert kept[-1].sequence == 30_000


def test_large_updates_are_thinned_sooner(tmp_path):
    kept = stored_after(tmp_path, [entries(n, n, 2**20) for n in range(1, 30)])
    assert sum(len(entry.update) for entry in kept) <= updates.MAX_FILLER


def test_old_changes_of_a_front_are_dropped_and_any_watcher_still_holds_it(tmp_path, monkeypatch):
    def front_at(sequence):
        return {id_: (id_, -id_) for id_ in range(sequence, sequence + 9)}

    monkeypatch.setattr(updates, "MAX_FILLER", 100 * updates.LEAST_WEIGHT)
    changes, sender, batches = FrontChanges(), UpdateSender(None), []
    for sequence in range(1, 2000):
        front = [log.Entry(id_, b"", Answer.of(at)) for id_, at in front_at(sequence).items()]
        solution = [1] if sequence % 97 == 0 else None
        sender.add(Update(sequence, best_solution=solution, front=changes.to(front)))
        if sequence % 20 == 19:
            batches.append(sender.take().entries)
    messages = (run_pb2.Update.FromString(one.update) for one in stored_after(tmp_path, batches))
    kept = [from_message(message, Update) for message in messages]
    assert len(kept) < 400
    assert [one.sequence for one in kept if one.best_solution] == list(range(97, 2000, 97))
    held = {}
    for update in filter(lambda one: one.front, kept):
        update.front.apply(held)
        assert held == front_at(update.sequence)
    for left_at in range(1, 1999, 37):
        early = Update(
            front=FrontChanges().to(
                log.Entry(id_, b"", Answer.of(at)) for id_, at in front_at(left_at).items()
            )
        )
        later = [one for one in kept if one.sequence > left_at]
        assert held_front([early, *later]) == front_at(1999)


def test_a_watcher_behind_the_feed_is_sent_to_the_store():
    feed = Feed(b"")
    feed.publish(entries(1, MAX_ENTRIES + 10), b"")
    assert feed.after(9) is None
    assert feed.after(10) == entries(11, MAX_ENTRIES + 10)
    assert feed.after(MAX_ENTRIES + 10) == feed.after(10**9) == []


def test_a_stalled_server_neither_blocks_the_search_nor_fills_its_memory():
    sent, stalled, released = [], threading.Event(), threading.Event()

    def send(progress):
        sent.extend(progress.entries)
        stalled.set()
        released.wait()

    with UpdateSender(send) as sender:
        sender.add(Update())
        stalled.wait()
        for count in range(20_000):
            sender.add(Update(best_solution=[1] if count % 1000 == 0 else None))
        released.set()
    sent += sender.take().entries
    assert sum(entry.improves for entry in sent) == 20
    assert len(sent) <= MAX_BACKLOG + 50
