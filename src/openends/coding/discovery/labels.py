"""What a code might be called: the respondents' own phrases, and general headings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from scipy import sparse
from scipy.special import expit

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import label_key
from openends.coding.discovery.engines import Clusters
from openends.coding.discovery.phrases import Phrase, Usage, phrases
from openends.coding.reading.cues import cue_of, roots, saying, singular
from openends.coding.reading.grammar import noun_chances
from openends.coding.reading.headings import Heading, headings
from openends.coding.reading.reader import Reader
from openends.coding.reading.seeds import SEEDS
from openends.coding.reading.space import Sample
from openends.text import words
from openends.text.masking import BLOCK
from openends.text.vectors import Vectors

PHRASES = 700
READ = 300  # Labels that the encoder reads: those that come closest to being a group.
LONGEST = 60
SLIP = 83  # How alike two spellings of one word are at least, out of 100.
LAST_RESORT = 0.02  # The form of a label that says nothing, or that is a whole clause.
FAULT = 0.6  # That of "Too small" or "Out of date".
NARROW, VARIED = 0.7, 1.4  # The form of a heading that one cue speaks for, and that many do.

# The log-odds that a phrase reads as a label: a constant, and what it gains from ending in a noun,
# from having over two words, and from the ways in which it is used.
PLAIN, NOUN, LONG = -2.8, 3.5, -1.5
AS_HEADING = 0.7, 0.85  # By such cosines, a phrase in any language is a general heading.
USAGE = Usage(closed=0.6, alone=6.5, noun=1.1, other=-3.2)

_VAGUE, _FAULTS = (frozenset(SEEDS["phrases"][kind].split()) for kind in ("vague", "faults"))


class Label(NamedTuple):
    text: str
    cues: tuple[str, ...]
    form: float
    """How well it reads as the heading of a table's row. A plain noun phrase has about 0.8."""
    net: str = ""
    """The net of a general heading."""

    @property
    def words(self) -> set[str]:
        return set(self.cues[0].split())

    def is_like(self, other: "Label") -> bool:
        """Whether the other is a slip or a form of one of this label's cues."""
        return any(fuzz.ratio(cue, other.cues[0]) >= SLIP for cue in self.cues)

    def pairs_with(self, other: "Label") -> bool:
        """Whether "A & B" would read well: both are short phrases, and they repeat nothing."""
        both = f"{self.text} {other.text}".split()
        mine, theirs = ({word[:4] for word in label.words} for label in (self, other))
        plain = len(both) <= 4 and not {"and", "&"} & set(both)
        return plain and not (self.net or other.net or mine & theirs)

    def beside(self, other: "Label") -> "Label":
        named = other.text[1:] != other.text[1:].lower()
        return self._replace(text=f"{self.text} & {other.text if named else other.text.lower()}")


def labels_for(
    sample: Sample, groups: Clusters, reader: Reader, taken: Sequence[str]
) -> tuple[list[Label], Flags]:
    """Labels that are not `taken`, and clauses × labels: where each is said."""
    own = _own_phrases(sample)
    general = list(headings()) if sample.is_english else []
    for heading in general:
        own.pop(cue_of(heading.label, sample.function_words), None)
    said = saying(sample.block, [[cue] for cue in own] + [heading.cues for heading in general])
    promise = _promise(sample, groups, said)
    best = np.sort(np.argsort(-promise, kind="stable")[: min(READ, np.count_nonzero(promise))])
    read = {cue: own[cue] for cue in np.array(list(own), object)[best[best < len(own)]]}
    labels = [
        *_formed(read, sample, reader),
        *_varied([general[n - len(own)] for n in best[best >= len(own)]], sample),
    ]
    last_resorts = list(_medoids(sample, groups))
    labels += [label for label, _ in last_resorts]
    said = np.column_stack([said[:, best].toarray(), *(members for _, members in last_resorts)])
    barred = set(map(label_key, taken))
    free = [n for n, label in enumerate(labels) if label_key(label.text) not in barred]
    return [labels[n] for n in free], said[:, free]


def read_labels(labels: list[Label], reader: Reader) -> Vectors:
    own = iter(reader.alone([label.text for label in labels if not label.net]))
    general = reader.derived(_glosses) if any(label.net for label in labels) else {}
    return np.array([general[label.text] if label.net else next(own) for label in labels])


def _glosses(reader: Reader) -> dict[str, Vectors]:
    """A heading is abstract, so its first cues are read with it."""
    glosses = {h.label: f"{h.label}: {', '.join(h.cues[:4])}" for h in headings()}
    return dict(zip(glosses, reader.alone(list(glosses.values())), strict=True))


def _own_phrases(sample: Sample) -> dict[str, Phrase]:
    """By their cues. Of the forms of one phrase, the most used stands for all, or its plural."""
    found = phrases(sample.clauses, sample.weights.tolist(), sample.function_words, PHRASES)
    by_cue: dict[str, Phrase] = {}
    for phrase in sorted(found, key=lambda one: -one.support * (1 + 2 * one.text.endswith("s"))):
        if len(phrase.text) <= LONGEST:
            by_cue.setdefault(cue_of(phrase.text, sample.function_words), phrase)
    return by_cue


def _promise(sample: Sample, groups: Clusters, said: sparse.csc_array) -> Floats:
    """The best F1 of each label's clauses with one group, and a little for their number."""
    weighted = groups.members.T * sample.weights
    sizes = sample.weights @ said
    agreement = weighted @ said / (weighted.sum(1)[:, None] + sizes + 1e-9)
    return (agreement.max(0, initial=0) + 0.01) * sizes**0.25


def _formed(own: dict[str, Phrase], sample: Sample, reader: Reader) -> Iterator[Label]:
    """People label with a whole noun phrase, and not with a vague word or the question's own."""
    empty = _VAGUE.union(map(singular, sample.asked))
    nouns = _nouns(list(own.values()), sample, reader)
    for (cue, phrase), noun in zip(own.items(), nouns, strict=True):
        first, *rest = phrase.text.casefold().split()
        odds = PLAIN + NOUN * noun + np.dot(USAGE, phrase.usage)
        form = float(expit(odds + LONG * (len(rest) > 1)))
        if first in _FAULTS:
            form = FAULT * phrase.usage.closed
        vague = [not empty.isdisjoint(roots(word)) for word in phrase.words]
        form *= LAST_RESORT if all(vague) else 1 - sum(vague) / len(vague)
        yield Label(capital(phrase.text), (cue,), form)


def _nouns(found: list[Phrase], sample: Sample, reader: Reader) -> Floats:
    """The chance that each phrase ends in a noun.

    Outside English, a vector shows that less well than it shows the English for a phrase.
    """
    nouns = noun_chances([phrase.words[-1] for phrase in found], reader)
    if sample.is_english:
        return nouns
    general = reader.stock.alone([heading.label for heading in headings()])
    nearest = (reader.alone([phrase.text for phrase in found]) @ general.T).max(1)
    return np.maximum(nouns, np.interp(nearest, AS_HEADING, (0, 1)))


def _varied(general: list[Heading], sample: Sample) -> Iterator[Label]:
    """One cue alone may be meant in another sense, as "clean" is in "clean code"."""
    cues = [[cue] for heading in general for cue in heading.cues]
    uses = iter((sample.weights @ saying(sample.block, cues)).tolist())
    for heading in general:
        counts = [next(uses) for _ in heading.cues]
        leading = set(words(heading.cues[counts.index(max(counts))]))
        own = all(leading.intersection(roots(word)) for word in words(heading.label))
        variety = np.clip(4 * (1 - max(counts) / sum(counts)), own / 2, 1)
        yield Label(heading.label, heading.cues, NARROW + (VARIED - NARROW) * variety, heading.net)


def _medoids(sample: Sample, groups: Clusters) -> Iterator[tuple[Label, Flags]]:
    """In case no phrase will do, each group goes by the first words of its medoid."""
    for medoid, members in zip(groups.medoids, groups.members.T, strict=True):
        shown = [word for word in sample.clauses[medoid].split() if BLOCK not in word]
        if shown and members.any():
            text = capital(" ".join(shown[:6])[:LONGEST])
            yield Label(text, (cue_of(text, sample.function_words),), LAST_RESORT), members


def capital(text: str) -> str:
    """With a capital first letter, unless the first word has its own, as "iPhone" has."""
    return text[:1].upper() + text[1:] if text.split()[0].islower() else text
