"""Work that is remembered for as long as its owner lives, and its input stays the same."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memory:
    """The latest result in each slot. Unlike with `functools.cache`, keys need only compare."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, Any]] = {}

    def keep(self, slot: Hashable, key: object, compute: Callable[[], T]) -> T:
        """What `compute` gave the last time, if `key` is the same as then."""
        kept = self._kept.get(slot)
        if kept is None or kept[0] != key:
            kept = self._kept[slot] = key, compute()
        return kept[1]
