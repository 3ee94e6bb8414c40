"""The dispatcher by itself, on a simulated clock."""

import heapq
import itertools
import random
from collections import Counter

import numpy as np
import pytest

from ltga.core.dispatch.batch import Blame, Fault
from ltga.core.dispatch.capacity import MAX_BATCH_BYTES
from ltga.core.dispatch.dispatcher import Dispatcher, Worker
from ltga.core.dispatch.job import Job
from ltga.core.dispatch.notice import notice
from ltga.core.evaluator import Answers
from ltga.core.variables import Variables

NEVER = 1e12


class World:
    """Runs keep a window of candidates out. A candidate's right fitness is its id."""

    def __init__(self, tick=0.025):
        self.dispatcher, self.now, self.tick = Dispatcher(), 0.0, tick
        self.sent = []
        self._events, self._order = [], itertools.count()

    def later(self, seconds, action):
        heapq.heappush(self._events, (self.now + seconds, next(self._order), action))

    def worker(self, seconds, fault=lambda batch: None, origin=None):
        def finish(batch):
            if worker not in self.dispatcher.workers:
                return
            if failure := fault(batch):
                return self.dispatcher.fail(worker, failure, self.now)
            answers = Answers(batch.ids, batch.ids.astype(float), np.zeros(len(batch.ids)))
            self.dispatcher.answer(worker, answers, self.now)

        def send(batch):
            self.sent.append(batch)
            self.later(seconds(batch), lambda: finish(batch))

        worker = Worker(send, origin=origin or str(next(self._order)))
        self.dispatcher.join(worker)
        return worker

    def run(self, total, window, timeout=None, variables=4):
        ids = iter(range(total))

        def ask(count):
            if chosen := list(itertools.islice(ids, count)):
                rows = np.zeros((len(chosen), variables), np.uint8)
                self.dispatcher.submit(job, np.array(chosen), rows)

        def deliver(answers):
            job.answers += zip(answers.ids.tolist(), answers.values.tolist(), strict=True)
            job.errors |= answers.errors
            self.later(0, lambda: ask(len(answers.ids)))

        job = Job(Variables.parse(variables), deliver, timeout, window)
        job.answers, job.errors, job.total = [], {}, total
        self.dispatcher.open(job)
        ask(window)
        return job

    def pass_time(self, seconds, until=lambda: False):
        end = self.now + seconds
        while self.now < end and not until():
            next_tick = self.now + self.tick
            self.dispatcher.tick(self.now)
            while self._events and self._events[0][0] <= next_tick:
                self.now, _, action = heapq.heappop(self._events)
                action()
                if not (self._events and self._events[0][0] == self.now):
                    self.dispatcher.dispatch(self.now)
            self.now = next_tick

    def finish(self, job, seconds=600):
        self.pass_time(seconds, lambda: len(job.answers) >= job.total)
        assert sorted(id_ for id_, _ in job.answers) == list(range(job.total))
        assert all(value == id_ for id_, value in job.answers if id_ not in job.errors)

    def sizes(self):
        return [len(batch.ids) for batch in self.sent]

    def times_sent(self):
        return Counter(id_ for batch in self.sent for id_ in batch.ids.tolist())


def costing(fixed, each):
    return lambda batch: fixed + each * len(batch.ids)


@pytest.mark.parametrize(
    ("fixed", "each", "least", "most"),
    [
        pytest.param(3e-4, 1e-6, 256, 256, id="quick"),
        pytest.param(3e-4, 1e-3, 5, 10, id="middling"),
        pytest.param(3e-4, 0.05, 1, 1, id="slow"),
        pytest.param(0.08, 1e-6, 256, 256, id="quick but far away"),
    ],
)
def test_batches_size_themselves(fixed, each, least, most):
    world = World()
    world.worker(costing(fixed, each))
    world.finish(world.run(total=100 * most, window=256))
    assert least <= np.median(world.sizes()) <= most


def test_a_batch_is_bounded_in_bytes_and_shared_out_evenly():
    world = World()
    for _ in range(4):
        world.worker(costing(1e-4, 1e-7))
    world.finish(world.run(total=2000, window=64))
    assert max(world.sizes()) == 16
    world.sent.clear()
    world.finish(world.run(total=200, window=64, variables=MAX_BATCH_BYTES // 3))
    assert max(world.sizes()) == 3


def test_runs_get_equal_time_whatever_their_window_cost_and_age():
    world = World()
    for _ in range(4):
        world.worker(lambda batch: len(batch.ids) * (0.02 if len(batch.variables) == 4 else 0.2))
    greedy = world.run(total=10**6, window=1000)
    world.pass_time(30)
    head_start = len(greedy.answers)
    modest = world.run(total=10**6, window=8, variables=5)
    world.pass_time(30)
    assert (len(greedy.answers) - head_start) * 0.02 == pytest.approx(60, rel=0.1)
    assert len(modest.answers) * 0.2 == pytest.approx(60, rel=0.1)


def test_ten_minute_evaluations_are_neither_dropped_nor_repeated():
    world, chance = World(tick=1), random.Random(1)
    for _ in range(4):
        world.worker(lambda batch: chance.uniform(400, 800))
    job = world.run(total=40, window=12)
    world.finish(job, seconds=10_000)
    assert not job.errors
    assert world.sizes() == [1] * 40


def test_work_passes_over_workers_that_froze_together():
    world = World()
    for _ in range(8):
        world.worker(lambda batch: NEVER, origin="frozen")
    world.worker(costing(0, 0.01))
    world.finish(world.run(total=20, window=1), seconds=11)


def test_a_candidate_that_crashes_every_worker_fails_alone():
    world = World()
    for _ in range(3):
        world.worker(costing(1e-4, 1e-6), lambda batch: 500 in batch.ids and Fault("boom"))
    job = world.run(total=1000, window=64)
    world.finish(job)
    assert job.errors == {500: "boom (tried 3 times)"}


def test_a_broken_worker_fails_no_candidate_while_a_sound_one_is_there():
    world = World()
    world.worker(costing(0, 0.02))
    world.finish(world.run(total=1, window=1))
    world.worker(costing(1e-3, 0), lambda batch: Fault("libsolver.so is missing"))
    job = world.run(total=100, window=8)
    world.finish(job)
    assert not job.errors


def test_a_deadline_fails_the_slow_candidate_but_not_its_company():
    world = World()
    for _ in range(4):
        world.worker(lambda batch: 5 if 300 in batch.ids else 1e-4)
    job = world.run(total=600, window=64, timeout=0.5)
    world.finish(job)
    assert list(job.errors) == [300]
    assert "within 0.5 s" in job.errors[300]


def test_a_frozen_worker_fails_no_candidate_under_a_deadline():
    world = World()
    world.worker(lambda batch: NEVER)
    world.worker(costing(0, 0.01))
    job = world.run(total=50, window=4, timeout=0.1)
    world.finish(job, seconds=2)
    assert not job.errors


def test_a_hanging_candidate_costs_two_workers_under_a_long_deadline():
    world = World(tick=0.5)
    for _ in range(8):
        world.worker(lambda batch: NEVER if 30 in batch.ids else 3.0)
    job = world.run(total=50, window=8, timeout=300)
    world.finish(job)
    assert list(job.errors) == [30]
    assert world.times_sent()[30] == 2


@pytest.mark.parametrize("seed", range(15))
def test_each_candidate_gets_one_answer_whatever_happens(seed):
    world, chance = World(tick=0.1), random.Random(seed)

    def seconds(batch):
        return chance.choices([1e-4, 0.03, 4, NEVER], [80, 15, 4, 1])[0]

    def replace_one():
        lost = chance.choice(sorted(world.dispatcher.workers, key=lambda worker: worker.origin))
        world.dispatcher.leave(lost, Fault("gone", Blame.LOST), world.now)
        world.worker(seconds, lambda batch: chance.random() < 0.05 and Fault("boom"))
        world.later(chance.uniform(0, 2), replace_one)

    for _ in range(chance.randint(1, 6)):
        world.worker(seconds)
    replace_one()
    jobs = [world.run(300, chance.choice([1, 7, 64]), chance.choice([None, 0.5, 9])) for _ in "abc"]
    for job in jobs:
        world.finish(job, seconds=5000)
        assert (job.unanswered, job.out) == (0, {})


def test_notices_say_why_a_run_is_held_up():
    world = World()
    job = world.run(total=10**6, window=2)
    assert notice(world.dispatcher, job, 0, "p") == "waiting for an evaluator to join the pool 'p'"
    for _ in range(2):
        world.worker(costing(0, 0.05))
    world.pass_time(3)
    assert notice(world.dispatcher, job, world.now) == ""
    world.worker(costing(0, 0.05))
    assert "parallelism is 2, and 3 evaluators need about 9" in notice(world.dispatcher, job, 3)


def test_many_faults_make_few_notices():
    world = World()
    world.worker(costing(0.01, 0), lambda batch: Fault(f"boom {batch.ids[0]}"))
    job = world.run(total=10**6, window=1)
    for _ in range(4):
        world.pass_time(1)
        assert notice(world.dispatcher, job, world.now) == "an evaluator failed: boom 0"
