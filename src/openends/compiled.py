"""Compiled kernels, and the threads that run them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Function, nogil: bool = True) -> Function:
    """Compile on first call, without the GIL. The code is kept if any folder can hold it."""
    from numba import njit

    options = {"nogil": nogil, "error_model": "numpy", "no_cfunc_wrapper": True}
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
    items = list(items)
    with serial_blas():
        if len(items) <= 1:
            return [work(item) for item in items]
        from numba import config

        with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
            return list(pool.map(work, items))


def serial_blas() -> AbstractContextManager[Any]:
    """Keep each matrix product on one thread, so that its rounding is the same on any number."""
    return _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401 (loads the library to control)

    return ThreadpoolController().select(user_api="blas")
