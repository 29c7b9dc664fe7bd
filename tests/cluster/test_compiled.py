import numpy as np  # noqa: F401 (loads the BLAS library)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from openends import compiled


def test_work_comes_back_in_order_and_errors_are_raised(monkeypatch):
    monkeypatch.setattr(compiled, "_threads", lambda: 3)
    assert compiled.in_threads(abs, range(0, -500, -1)) == list(range(500))
    assert compiled.in_threads(abs, []) == []
    with pytest.raises(ZeroDivisionError):
        compiled.in_threads(lambda n: 1 / n, range(-200, 200))


def test_blas_gets_its_threads_back_when_two_users_cross():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        first, second = compiled.serial_blas(), compiled.serial_blas()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads() or not before
        second.__exit__(None, None, None)
        assert threads() == before
