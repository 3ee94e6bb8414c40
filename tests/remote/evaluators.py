"""Evaluators for tests: `ltga evaluate`, and one on a bare stream that can break any rule."""

import contextlib
import signal
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

import grpc
import numpy as np
import psutil
from tests.remote import functions
from tests.support.server import wait_until

from ltga.v1 import evaluator_pb2 as api
from ltga.v1.evaluator_pb2_grpc import PoolServiceStub

HERE = Path(__file__).parent
SPEC = {"seed": 5, "parallelism": 8, "max_evaluations": 300}
BITS = 40


def program(function):
    return [sys.executable, "-S", functions.__file__, function]


def solve_remotely(client, pool, variables=BITS, **settings):
    return client.solve("remote", pool=pool, variables=variables, **SPEC | settings)


def essentials(result):
    return result.best_solution, result.best_fitness, result.evaluations, result.failed_evaluations


class Evaluate:
    def __init__(self, log, *arguments, **options):
        self._log = log
        with log.open("w") as file:
            command = [sys.executable, "-m", "ltga.cli", "evaluate", *map(str, arguments)]
            self.process = psutil.Popen(
                command, stdout=file, stderr=file, **{"cwd": HERE} | options
            )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.send_to_all(signal.SIGKILL)
        self.process.wait()

    def send_to_all(self, number):
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in [self.process, *self.process.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.send_signal(number)

    def log(self):
        return self._log.read_text()

    def joined(self):
        wait_until(lambda: "joined" in self.log() or self.process.poll() is not None)
        assert "joined" in self.log(), self.log()
        return self

    def failure(self):
        assert self.process.wait() != 0
        assert "Traceback" not in self.log()
        return self.log().splitlines()[-1]


def rows_of(batch):
    return np.frombuffer(batch.candidates, np.uint8).reshape(-1, batch.variable_count).tolist()


def right_answer(batch):
    return api.EvaluateResponse(batch_id=batch.batch_id, fitness=functions.traps(rows_of(batch)))


class Stream:
    """`respond(batch)` gives the messages to send, or None to hang up."""

    def __init__(self, address, pool, respond=lambda batch: [right_answer(batch)]):
        self.batches = []
        self.outbox = SimpleQueue()
        self.outbox.put(api.JoinRequest(hello=api.Hello(pool=pool)))
        self._channel = grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)])
        self.call = PoolServiceStub(self._channel).Join(iter(self.outbox.get, None))
        self.call.initial_metadata()
        threading.Thread(target=self._work, args=[respond], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.outbox.put(None)
        self._channel.close()

    def _work(self, respond):
        with contextlib.suppress(grpc.RpcError):
            for response in self.call:
                self.batches.append(response.batch)
                if (answers := respond(response.batch)) is None:
                    self.call.cancel()
                for answer in answers or ():
                    self.outbox.put(api.JoinRequest(answer=answer))
