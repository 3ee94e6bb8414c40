"""Any program as an evaluator: a line of JSON in for each candidate, and a line out.

Lines go one at a time, so a crash or a deadline belongs to a known candidate, and an extra line
cannot shift later answers. Answers carry no id, so a line counts only once the program is seen to
wait for the next: until then it may be a stray number, with the real answer still to come.
"""

import contextlib
import fcntl
import math
import os
import select
import termios
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ltga.client.evaluation.answer_line import MAX_LINE_BYTES, candidates_of, read_line, shown
from ltga.client.evaluation.child import EXIT_SECONDS, POLL_SECONDS, Child, Supervisor, warn_once
from ltga.client.evaluation.reader import Reader
from ltga.core.dispatch.batch import Batch, Blame, Fault, too_slow
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.polling import ready
from ltga.core.text import one_line

START_SECONDS = 60.0  # how long a program may take to read its first line, beside the deadline
HINT_SECONDS = 5.0
PROBATION_SECONDS = 0.05  # after the first answer, to catch a program that always says more
LINGER_SECONDS = 5.0  # after an answer, beside four times the longest evaluation
YIELDS = 20  # a quick program is reading again by then, which saves a sleep of a millisecond
ADVICE = "it must print one line for each candidate, and all else to stderr"
FLUSH = "it must read a line, print the answer and a newline, and flush its output"
PER_CANDIDATE = "a script that takes its values as arguments needs --per-candidate"


class _Unread(Fault):
    """The program ended without having read the candidate."""


class _Running(Child):
    def __init__(self, command: Sequence[str]) -> None:
        # Its end of its input stays open here too, to see how much of it the program has read.
        their_input, our_input = os.pipe()
        our_output, their_output = os.pipe()
        self._unread, self._input, self._output = files = (
            os.fdopen(their_input, "rb", 0),
            os.fdopen(our_input, "wb", 0),
            os.fdopen(our_output, "rb", 0),
        )
        self._files = files
        os.set_blocking(our_input, False)
        self.answered = False
        self._reader: Reader | None = None
        self._questions = 0
        self._sent = 0  # bytes of the latest question
        try:
            # Not its arguments, which may be secrets: this name goes to the server.
            name = f"the program {Path(command[0]).name!r}"
            super().__init__(command, name, stdin=their_input, stdout=their_output)
        except SpecError:
            self.release()
            raise
        finally:
            os.close(their_output)

    def hang_up(self) -> None:
        self._input.close()

    def release(self) -> None:
        for file in self._files:
            file.close()
        self._follow(None)

    def ask(self, question: bytes, timeout: float | None) -> bytes:
        """Raises Fault or TimeoutError, after which the program is of no further use."""
        self._sent = 0
        self.expect_silence()
        if not self._reader and self._questions.bit_count() <= 1:  # ever more rarely
            self._find_reader()
        self._questions += 1
        asked = began = time.monotonic()
        unsent = memoryview(question)
        answer = b""
        while b"\n" not in answer:
            if unsent:
                unsent = unsent[self._input.write(unsent) or 0 :]
                self._sent = len(question) - len(unsent)
            if unsent and ready(self._input.fileno(), select.POLLOUT, POLL_SECONDS):
                continue
            wait = POLL_SECONDS if timeout is None else min(POLL_SECONDS, timeout / 4)
            if ready(self._output.fileno(), select.POLLIN, 0 if unsent else wait):
                answer += self._read(answer)
            elif self.ended and not ready(self._output.fileno(), select.POLLIN, 0):
                raise self._ending()
            now = time.monotonic()
            if not self.answered and now - asked < START_SECONDS and self._unread_bytes():
                began = now + wait
            if timeout is not None and now - began > timeout and b"\n" not in answer:
                raise TimeoutError
        line, _, extra = answer.partition(b"\n")
        # A program may leave the newline, or the "]" before it, for its next read.
        if extra or unsent or self._unread_bytes() > 2:
            raise self._chatter(answer)
        self.answered = True
        return line

    def expect_no_more(self, patience: float) -> None:
        """Waits until it reads again. Once the patience is over, it is taken at its word."""
        for _ in range(YIELDS):
            if not self._reader or self._reader.waits:
                break
            os.sched_yield()
        end, pause = time.monotonic() + patience, 0.001
        while self._reader and not self._reader.waits and not self.ended:
            self.expect_silence(pause)
            pause = min(2 * pause, POLL_SECONDS)
            if pause == POLL_SECONDS:
                self._find_reader()  # Another thread or process may have taken over.
            if time.monotonic() > end:
                self._follow(None)
        self.expect_silence()

    def expect_silence(self, seconds: float = 0.0) -> None:
        waiting = ready(self._output.fileno(), select.POLLIN, seconds)
        if waiting and (extra := self._output.read(200)):
            raise self._chatter(extra)

    def _find_reader(self) -> None:
        if found := Reader.find(self._process.pid, self._unread.fileno()):
            self._follow(found)

    def _follow(self, reader: Reader | None) -> None:
        if self._reader:
            self._reader.close()
        self._reader = reader

    def _read(self, so_far: bytes) -> bytes:
        chunk = self._output.read(2**16)
        if not chunk and so_far:
            return b"\n"
        if not chunk:
            raise self._ending()
        if len(so_far) > MAX_LINE_BYTES:
            raise self._chatter(so_far)
        return chunk

    def _ending(self) -> Fault:
        fault = self.death()
        return _Unread(str(fault), fault.blame) if self._unread_bytes() >= self._sent else fault

    def _chatter(self, output: bytes) -> Fault:
        text = f"{self.name} printed more than it was asked for: {shown(output)}; {ADVICE}"
        if self.answered or self._unread_bytes() < self._sent:
            return Fault(text)
        self.wait_for_exit(EXIT_SECONDS)  # to tell a script that never reads from a greeting
        return self._ending() if self.ended else Fault(f"{text}; {PER_CANDIDATE}")

    def _unread_bytes(self) -> int:
        return memoryview(fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4))).cast("i")[0]


class Program(Supervisor[_Running]):
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._has_worked = False
        self._longest = 0.0  # of its answers' durations
        super().__init__()

    def _start(self) -> _Running:
        return _Running(self._command)

    def wait_until_ready(self) -> None:
        """The protocol has no greeting, so this catches only a program that fails at once."""
        with self._in_use:
            self._child.wait_for_exit(0.2)
            if self._child.ended and (fault := self._child.death()).blame is Blame.CRASHED:
                raise _cannot_start(fault)

    def evaluate(self, batch: Batch) -> Answers:
        answers = [self._evaluate_one(one, batch) for one in candidates_of(batch)]
        return Answers.of(batch.ids, answers)

    def _evaluate_one(self, candidate: object, batch: Batch) -> Answer:
        question, timeout = msgspec.json.encode(candidate) + b"\n", batch.timeout
        while True:
            with self._living_child() as child, self._hinting(child):
                try:
                    began = time.monotonic()
                    line = child.ask(question, timeout)
                    outcome = read_line(line, batch.objectives, child.name, ADVICE)
                    outcome.duration = time.monotonic() - began
                    if not self._has_worked:
                        child.expect_silence(PROBATION_SECONDS)
                    self._longest = max(self._longest, outcome.duration)
                    child.expect_no_more(timeout or LINGER_SECONDS + 4 * self._longest)
                except TimeoutError:
                    child.kill()
                    hint = "" if self._has_worked else f"; {FLUSH}; {PER_CANDIDATE}"
                    return Answer(math.nan, 0.0, too_slow(timeout or 0) + hint, "", timeout or 0.0)
                except _Unread as fault:
                    if child.answered:  # it left between two candidates
                        continue
                    if self._has_worked or fault.blame is Blame.LOST:
                        raise
                    raise _cannot_start(fault) from None
                except Fault:
                    child.kill()
                    raise
            self._has_worked = True
            return outcome

    def _hinting(self, child: Child) -> contextlib.AbstractContextManager[object]:
        """A program that never flushes looks just like a slow one, so all we can do is say so."""
        stack = contextlib.ExitStack()
        if not self._has_worked:
            text = (
                f"no answer yet from {child.name}, which may just be slow; {FLUSH}; {PER_CANDIDATE}"
            )
            timer = threading.Timer(HINT_SECONDS, warn_once, [one_line(text)])
            timer.daemon = True
            timer.start()
            stack.callback(timer.cancel)
        return stack


def _cannot_start(fault: Fault) -> SpecError:
    return SpecError(f"the evaluator ended before it read a candidate: {fault}; {PER_CANDIDATE}")
