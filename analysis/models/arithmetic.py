"""How numpy is to work during a fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

THREADS_PAY_FROM = 1000


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def arithmetic(size: int = 0) -> Iterator[None]:
    """One BLAS thread for matrices under a `size`, and no warnings from steps that will be rejected."""
    limit = None if size >= THREADS_PAY_FROM else 1
    with _thread_pools().limit(limits=limit, user_api="blas"), np.errstate(all="ignore"):
        yield
