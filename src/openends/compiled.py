"""Compiled kernels, and the threads that run them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = Lock()
_holders: list[Any] = []


def kernel(function: Function, nogil: bool = True) -> Function:
    """Compile on first call, without the GIL. The code is kept if any folder can hold it."""
    from numba import njit

    options: dict[str, Any] = {"nogil": nogil, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return njit(**options)(function)


def spans(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into pieces of `size`, whatever the number of threads."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in order, on all cores or on `NUMBA_NUM_THREADS` of them."""
    queue = deque(enumerate(items))
    results: list[Any] = [None] * len(queue)

    def drain() -> None:
        try:
            while job := _next(queue):
                results[job[0]] = work(job[1])
        finally:
            queue.clear()  # After an error or Ctrl+C, the other threads stop too.

    with serial_blas():
        if helpers := len(queue) > 1 and min(_threads(), len(queue)) - 1:
            with ThreadPoolExecutor(helpers) as pool:
                others = [pool.submit(drain) for _ in range(helpers)]
                drain()
            for other in others:
                other.result()
        else:
            drain()
    return results


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep each matrix product on one thread, so that its rounding is the same on any number.

    The limit is the whole process's, so it lasts until the last of those who asked for it is done.
    """
    with _lock:
        _holders.append(_holders[0] if _holders else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.restore_original_limits()


def _next(queue: deque[Item]) -> Item | None:
    try:
        return queue.popleft()
    except IndexError:
        return None


def _threads() -> int:
    from numba import config

    return config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@cache
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401 (loads the library to control)

    return ThreadpoolController().select(user_api="blas")
