"""Which encoder a survey needs."""

from collections.abc import Iterable


def choose_encoder(texts: Iterable[str]) -> str:
    texts = list(texts)
    return "english" if sum(t.isascii() for t in texts) >= 0.9 * len(texts) else "multilingual"
