"""The check of an estimator's numeric parameters."""

from math import inf
from numbers import Integral
from typing import Any


def check_number(name: str, value: Any, kind: type, low: float, high: float, *words: str) -> None:
    """Refuse a parameter that is neither a number in its range nor one of `words`."""
    if isinstance(value, str) and value in words:
        return
    number: Any = isinstance(value, kind) and not isinstance(value, bool)
    if not (number and low <= value <= high and value < inf):
        wanted = "a whole number" if kind is Integral else "a number"
        span = f"from {low:g} to {high:g}" if high < inf else f"of at least {low:g}"
        others = "".join(f", or {word!r}" for word in words)
        raise ValueError(f"{name} must be {wanted} {span}{others}. Got {value!r}.")
