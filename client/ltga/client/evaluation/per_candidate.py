"""An ordinary script as an evaluator: it runs once for each candidate, and its last line counts."""

import functools
import math
import select
import shutil
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ltga.client.evaluation.answer_line import MAX_LINE_BYTES, candidates_of, read_line
from ltga.client.evaluation.child import EXIT_SECONDS, POLL_SECONDS, Child, cannot_start, warn_once
from ltga.client.evaluation.template import Template, as_text
from ltga.core.dispatch.batch import Batch, Blame, Fault, too_slow
from ltga.core.errors import LtgaError, SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.polling import ready
from ltga.core.text import one_line
from ltga.core.variables import Variables

ADVICE = "its last line of output must be the answer"
STDERR_LINES = 5


class _Running(Child):
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        name = f"the command {Path(command[0]).name!r}"  # Its arguments may be secrets.
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "bufsize": 0}
        super().__init__(command, name, (), environment, **pipes)
        assert self._process.stdout is not None
        self._output = self._process.stdout
        self._tail = b""  # without the blank lines that have come since
        self._blank = b""

    def hang_up(self) -> None:
        pass

    def release(self) -> None:
        self._output.close()

    def answer(self, timeout: float | None, objectives: Sequence[str]) -> Answer:
        """Raises Fault if it was stopped from outside."""
        if not self._finish(time.monotonic() + (timeout or math.inf)):
            self.kill()
            return self._failure(too_slow(timeout or 0))
        if self._process.returncode:
            fault = self.death(STDERR_LINES)
            if fault.blame is Blame.LOST:
                raise fault
            return Answer.failure(str(fault))
        self.kill()  # whatever it left in the background
        if not self._tail:
            return self._failure(f"{self.name} printed nothing; {ADVICE}")
        if len(self._tail) > MAX_LINE_BYTES:
            return self._failure(
                f"{self.name} printed a last line of over {MAX_LINE_BYTES:,} bytes"
            )
        try:
            return read_line(self._tail, objectives, self.name, ADVICE)
        except Fault as fault:
            return self._failure(str(fault))

    def _finish(self, deadline: float) -> bool:
        """Reads until it has ended, and tells whether it did so in time."""
        is_open = True
        while not self.ended:
            if (left := deadline - time.monotonic()) <= 0:
                return False
            if is_open:
                is_open = self._read(min(left, POLL_SECONDS))
            else:
                self.wait_for_exit(min(left, POLL_SECONDS))
        # A `tee` of its own may still be writing; a server that it started never stops.
        deadline = time.monotonic() + EXIT_SECONDS
        while is_open:
            is_open = self._read(POLL_SECONDS) and time.monotonic() < deadline
        return True

    def _read(self, seconds: float) -> bool:
        """Keeps the last line that is not blank, and tells whether more can come."""
        if not ready(self._output.fileno(), select.POLLIN, seconds):
            return True
        chunk = self._output.read(2**20)
        text = self._blank + chunk
        words = text.rstrip()
        self._blank = text[len(words) :][-MAX_LINE_BYTES:]
        if words:
            self._tail = (self._tail + words).splitlines()[-1][: MAX_LINE_BYTES + 1]
        return bool(chunk)

    def _failure(self, text: str) -> Answer:
        said = self.last_words(STDERR_LINES)
        return Answer.failure(one_line(f"{text}; its stderr: {said}" if said else text))


class PerCandidate:
    keeps_deadline = True

    def __init__(self, command: Sequence[str]) -> None:
        self._command = tuple(command)
        self._child: _Running | None = None
        self._starting = threading.Lock()
        self._closed = False

    def wait_until_ready(self) -> None:
        program = self._command[0]
        if "{" not in program and not shutil.which(program):
            raise cannot_start(program, "no such executable")

    def evaluate(self, batch: Batch) -> Answers:
        template = _template(self._command, batch.variables)
        answers = [self._evaluate_one(template, one, batch) for one in candidates_of(batch)]
        return Answers.of(batch.ids, answers)

    def close(self) -> None:
        with self._starting:
            self._closed = True
        if self._child:
            self._child.kill()

    def _evaluate_one(self, template: Template, candidate: Any, batch: Batch) -> Answer:
        is_named = isinstance(candidate, dict)
        values = candidate if is_named else {str(at): one for at, one in enumerate(candidate)}
        arguments = template.arguments(values) or [""]
        environment = template.environment(values) | {"LTGA_VALUES": as_text(candidate)}
        if objection := template.objection(values):
            return Answer.failure(one_line(objection))
        began = time.monotonic()
        with self._starting:
            if self._closed:
                raise LtgaError("the evaluator is closed")
            try:
                self._child = child = _Running(arguments, environment)
            except SpecError as error:
                if arguments[0] == self._command[0]:
                    raise
                return Answer.failure(one_line(str(error)))
        try:
            answer = child.answer(batch.timeout, batch.objectives)
        finally:
            child.kill()
            child.release()
        answer.duration = time.monotonic() - began
        return answer


@functools.lru_cache(maxsize=16)
def _template(command: tuple[str, ...], variables: Variables) -> Template:
    names = variables.plain_names or list(map(str, range(len(variables))))
    template = Template(command, names)
    for stray in template.strays:
        warn_once(f"{{{stray}}} names no variable, so the command gets it as it is")
    return template
