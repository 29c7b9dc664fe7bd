"""Long steps say how far they are; whoever started them may listen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, done: int = 0, total: int = 0) -> None:
    """Say that `done` of `total` units of `step` are finished. A total of 0 is unknown."""
    if listener := _listener.get():
        listener(step, done, total)


@contextmanager
def listen(listener: Listener) -> Iterator[None]:
    """Send this thread's reports to `listener(step, done, total)`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def part_of(step: str, before: int, total: int) -> Iterator[None]:
    """Count what is reported inside towards a longer step, of which `before` units are done."""
    outer = _listener.get() or (lambda *_: None)
    with listen(lambda _, done, __: outer(step, before + done, total)):
        yield
