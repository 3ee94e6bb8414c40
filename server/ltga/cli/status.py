"""What the command's exit status says."""

from enum import IntEnum


class Status(IntEnum):
    DONE = 0  # even short of the target
    FAILED = 1
    BAD_INPUT = 2
    INFEASIBLE = 3
    NO_MORE_TRIALS = 4  # which ends a shell's loop of `ltga ask`
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
