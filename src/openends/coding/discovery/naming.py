"""Name groups of clauses with the respondents' own phrases."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from openends.coding.arrays import Flags, Floats, directions
from openends.coding.codebook import label_key
from openends.coding.discovery.phrases import Phrase, phrases
from openends.coding.reading.grammar import word_classes
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.text.vectors import Vectors

READ = 400  # Clauses of a group that phrases are taken from.
CANDIDATES = 24
JUDGES = 4000  # Clauses on which a label is tried.
CENTRAL = 0.7  # What a label gains per unit of cosine with its group's centre.
PAIR_COST = 0.05  # What "A & B" must gain over "A". For a net it may lose as much.
PAIR_SHARE = 0.03  # Of the group, the least that must have used each of the two.
NEAR_COPY = 0.8  # The cosine from which two labels say the same.
LONGEST = 60


class Option(NamedTuple):
    merit: float
    text: str
    vector: Vectors


def name(
    sample: Sample, members: Flags, reader: Reader, taken: Sequence[str] = (), broad: bool = False
) -> list[str]:
    """A label for each column of `members`, unlike the others and unlike those `taken`."""
    shortlists = [_shortlist(sample, column) for column in members.T]
    listed = [phrase for shortlist in shortlists for phrase in shortlist]
    classes = word_classes((word for phrase in listed for word in phrase.words), reader)
    ends = np.cumsum([len(taken), *map(len, shortlists[:-1])])
    theirs, *ours = np.split(reader.alone([*taken, *(phrase.text for phrase in listed)]), ends)
    options = [
        _options(sample, column, some, vectors, _style(sample, column, some, classes, broad), broad)
        for column, some, vectors in zip(members.T, shortlists, ours, strict=True)
    ]
    used = [Option(0, text, vector) for text, vector in zip(taken, theirs, strict=True)]
    labels = [""] * len(options)
    for group in sorted(range(len(options)), key=lambda group: -options[group][0].merit):
        used.append(_first_unlike(options[group], used))
        labels[group] = used[-1].text
    return labels


def _shortlist(sample: Sample, members: Flags) -> list[Phrase]:
    """The most used whole phrases, and the most central clause in case none will do."""
    rows = np.flatnonzero(members)[:READ]
    clauses = [sample.block.clauses[row] for row in rows]
    found = phrases(clauses, sample.weights[rows].tolist(), sample.function_words, CANDIDATES)
    central = clauses[(sample.vectors[rows] @ sample.centres(members[:, None])[0]).argmax()]
    last_resort = Phrase(" ".join(central.split()[:6])[:LONGEST], (), 0, 0, 0)
    return [*(phrase for phrase in found if len(phrase.text) <= LONGEST), last_resort]


def _style(
    sample: Sample,
    members: Flags,
    shortlist: list[Phrase],
    classes: dict[str, tuple[float, float]],
    broad: bool,
) -> Floats:
    """People label with a whole noun phrase, of two words or so, that many respondents used."""
    telling = dict(zip(sample.block.vocabulary, sample.telling(members).tolist(), strict=True))
    stock = None if broad else _stock_answer(sample, members)
    rare = 1 + sample.weights[members][:READ].sum() / 35

    uses = {phrase.words: phrase.support for phrase in shortlist[::-1]}

    def general(phrase: Phrase) -> float:
        """A second word should describe the theme, or be part of its usual name, not narrow it."""
        head = max((uses.get((word,), 0) for word in phrase.words), default=0)
        usual = 3 * phrase.support / max(head, phrase.support, 1)
        return min(max([usual, *(classes[word][1] for word in phrase.words)]), 1)

    def style(phrase: Phrase) -> float:
        kinds = np.array([classes[word] for word in phrase.words] or [(0, 0)])
        grammar = (kinds.sum(1).min() + kinds[-1, 0]) / 2
        form = 0.25 * grammar + 0.1 * phrase.whole + 0.05 * phrase.noun
        fuller = 0.17 * (not broad and 1 < len(phrase.text.split()) < 4) * general(phrase)
        common = phrase.support / (phrase.support + rare)
        key = max((telling.get(word, 0) for word in phrase.words), default=0)
        echo = all({word, word.removesuffix("s")} & sample.asked for word in phrase.words)
        return (
            form
            + (0.3 + fuller) * common
            + 0.12 * key**0.5
            - 0.2 * echo
            + (phrase.text.casefold() == stock)
        )

    return np.array([style(phrase) for phrase in shortlist])


def _stock_answer(sample: Sample, members: Flags) -> str | None:
    """What half of the group say in the same words is its name, whatever the model makes of it."""
    block, said = sample.block, Counter[str]()
    for row in np.flatnonzero(members):
        said[block.clauses[row].casefold()] += int(block.counts[block.owners[row]])
    clause, people = said.most_common(1)[0]
    return clause if people > max(said.total() / 2, 4) else None


def _options(
    sample: Sample,
    members: Flags,
    shortlist: list[Phrase],
    vectors: Vectors,
    style: Floats,
    broad: bool,
) -> list[Option]:
    """Single phrases and pairs, best first: those that would find the group again and read well."""
    texts = [phrase.text for phrase in shortlist]
    aims = directions(vectors - sample.space.middle)
    style = style + CENTRAL * aims @ sample.centres(members[:, None])[0]
    merits = _recovery(sample, members, aims) + style
    options = list(map(Option, merits, map(_capital, texts), vectors))
    best = np.argsort(-merits, kind="stable")[:10]
    enough = max(PAIR_SHARE * sample.weights[members][:READ].sum(), 2.5)
    pairs = [
        (a, b)
        for place, a in enumerate(best[:3])
        for b in best[place + 1 :]
        if len(words := f"{texts[a]} {texts[b]}".split()) <= 4
        and not {"and", "&"} & set(words)
        and min(shortlist[a].support, shortlist[b].support) >= enough
        and not _stems(texts[a]) & _stems(texts[b])
        and vectors[a] @ vectors[b] < 0.7
    ]
    if pairs:
        joint = directions([vectors[a] + vectors[b] for a, b in pairs])
        aims = directions(joint - sample.space.middle)
        merits = _recovery(sample, members, aims) + style[pairs].min(1)
        texts = [_capital(f"{texts[a]} & {texts[b]}") for a, b in pairs]
        options += map(Option, merits + (PAIR_COST if broad else -PAIR_COST), texts, joint)
    return sorted(options, key=lambda option: -option.merit)


def _recovery(sample: Sample, members: Flags, aims: Vectors) -> Floats:
    """Of the clauses closest to each aim, as many as the group has, the share in the group."""
    judged = members[:JUDGES] if members[:JUDGES].sum() >= min(members.sum(), 10) else members
    scores = aims @ sample.vectors[: len(judged)].T
    closest = np.argpartition(-scores, judged.sum() - 1, axis=1)[:, : judged.sum()]
    return judged[closest].mean(1)


def _first_unlike(options: list[Option], used: list[Option]) -> Option:
    """Failing that, one that is merely not the same, or the best with a number."""
    for option in options:
        if not any(_alike(option, other) for other in used):
            return option
    keys = {label_key(other.text) for other in used}
    numbered = (options[0]._replace(text=f"{options[0].text} ({n})") for n in count(2))
    return next(o for some in (options, numbered) for o in some if label_key(o.text) not in keys)


def _alike(one: Option, other: Option) -> bool:
    return float(one.vector @ other.vector) > NEAR_COPY or _stems(one.text) == _stems(other.text)


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<!s)s$", "", word)[:5] for word in re.split(r"[\s-]+", text.casefold())}


def _capital(text: str) -> str:
    """With a capital first letter, unless the first word has its own, as "iPhone" has."""
    return text[:1].upper() + text[1:] if text.split()[0].islower() else text
