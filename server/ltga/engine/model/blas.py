"""Linear algebra whose result does not depend on the number of BLAS threads."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    """Threads would each sum a part, and the rounding would steer a seeded search.

    The limit holds for the whole process, so no evaluation may be asked for under it.
    """
    limit: AbstractContextManager[Any] = _libraries().limit(limits=1)
    return limit


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
