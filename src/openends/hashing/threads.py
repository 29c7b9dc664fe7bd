"""Runs kernels that release the GIL on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba.core import config

T = TypeVar("T")


def in_chunks(work: Callable[[int, int], T], n: int, size: int) -> list[T]:
    """Return `work(start, stop)` for each stretch of `size` items out of `n`, in order."""
    if n <= size:
        return [work(0, n)]
    with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        return list(pool.map(lambda start: work(start, min(start + size, n)), range(0, n, size)))
