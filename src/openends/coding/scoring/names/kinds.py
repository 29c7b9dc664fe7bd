"""Whether a question asks for names, for themes or for both."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from statistics import median
from typing import NamedTuple

from openends.coding.scoring.names.gathering import Worded, is_capital
from openends.coding.scoring.names.lexicon import Lexicon
from openends.coding.scoring.names.wording import Wording
from openends.coding.scoring.names.writing import WORDS, fold, items, length, tokens, written
from openends.text.vocabulary import function_words

GLANCE = 300  # Answers that show whether people write sentences.
GERMAN = frozenset(map(fold, function_words("de")))  # Where all nouns have capitals.


class Shape(NamedTuple):
    """How people answered. All but the last are shares."""

    whole: float
    """Of the answers: those that hold names and nothing else."""
    rare: float
    """Of the other answers: those whose other words all have capitals, as rare names do."""
    listing: float
    """Of the answers: those that hold several names."""
    proper: float
    """Of the names' words: those with a capital where no sentence starts."""
    titled: float
    """Of the mentions: those with any capital."""
    single: float
    """Of the mentions: those of one word."""
    grammar: float
    """Of the names' words: fillers, but for an article in front."""
    words: float
    """In the median answer."""


def is_prose(said: Sequence[tuple[str, int]]) -> bool:
    """Whether many write sentences: long runs without a separator, and with function words."""
    long, total, grammar = 0, 0, set(map(fold, function_words()))
    for text, people in said[:: len(said) // GLANCE + 1]:
        words = written(text)
        runs = (words[start:end] for start, end in items(words))
        long += people * any(
            length(run) > 6 and sum(word.key in grammar for word in run) > 1 for run in runs
        )
        total += people
    return long >= 0.3 * total


def shape_of(answers: Sequence[Worded], lexicon: Lexicon) -> Shape:
    seen = Counter[str]()
    for text, people, words in answers:
        hits = lexicon.hits(text, words)
        seen["people"] += people
        unknown = list(compress(words, lexicon.unknown(words, hits)))
        seen["whole"] += people * (bool(hits) and not unknown)
        seen["rare"] += people * (
            0 < len(unknown) <= 4 and all(text[w.start].isupper() for w in unknown)
        )
        seen["listing"] += people * (len(hits) > 1)
        for first, last, _ in hits:
            seen["mentions"] += people
            seen["titled"] += people * (
                not text[words[first].start : words[last - 1].end].islower()
            )
            seen["single"] += people * (length(words[first:last]) < 2)
            for word in words[first:last]:
                seen["words"] += people
                if word.key in lexicon.fillers:
                    seen["grammar"] += people * (word is not words[first])
                elif (capital := is_capital(text, word)) is not None:
                    seen["judged"] += people
                    seen["proper"] += people * capital
    people, mentions = seen["people"], max(seen["mentions"], 1)
    return Shape(
        seen["whole"] / people,
        seen["rare"] / max(people - seen["whole"], 1),
        seen["listing"] / people,
        0 if lexicon.fillers >= GERMAN else seen["proper"] / max(seen["judged"], 0.1 * people),
        seen["titled"] / mentions,
        seen["single"] / mentions,
        seen["grammar"] / max(seen["words"], 1),
        median(length(answer.words) for answer in answers for _ in range(answer.people)),
    )


def kind_of(shape: Shape, question: str | None, sure: bool = False) -> str:
    """Short answers that recur may be names ("Nike") or themes ("Price").

    Capitals within the answers tell, or else the question's wording. Where neither does, single
    words count as written, unless one must be `sure`.
    """
    wanted = _wanted(question or "")
    if shape.grammar > 0.3:
        return "themes"
    rare = (
        shape.whole >= 0.2
        and shape.rare >= (0.6 if wanted == "names" else 0.8)
        and wanted != "views"
    )
    if shape.whole >= 0.85 or rare:
        bare = shape.single >= (0.5 if shape.listing >= 0.3 else 0.7)
        bare = bare and (shape.titled >= 0.3 or shape.listing >= 0.3)
        plain = wanted == "names" or (bare and not wanted and not sure)
        if shape.proper >= 0.4 or plain:
            return "names"
    short = shape.words <= 3 and (
        shape.proper >= (0.3 if wanted == "views" or sure else 0.15)
        or (wanted == "names" and shape.whole >= 0.7)
    )
    return "mixed" if shape.whole >= 0.4 and (short or shape.proper >= 0.75) else "themes"


def _wanted(question: str) -> str | None:
    """What the wording asks for, "names" or "views", unless it has cues of both or of neither."""
    words = tokens(question)
    found = [
        kind
        for kind, listed in WORDS["cues"].items()
        if any(any(Wording(cue).spans(question, words)) for cue in listed.split(","))
    ]
    return found[0] if len(found) == 1 else None
