"""Tell nouns from adjectives and verbs by their vectors, in any language that the encoder reads."""

from collections.abc import Iterable

from openends.coding.reader import Reader
from openends.coding.seeds import SEEDS, classify

_SEEDS = [SEEDS["grammar"][kind].split() for kind in ("nouns", "adjectives", "others")]


def word_classes(words: Iterable[str], reader: Reader) -> dict[str, tuple[float, float]]:
    """For each word, the chance that it is a noun and the chance that it is an adjective."""
    asked = sorted(set(words))
    chances = classify(asked, _SEEDS, reader)
    return {
        word: (noun, adjective) for word, (noun, adjective, _) in zip(asked, chances, strict=True)
    }
