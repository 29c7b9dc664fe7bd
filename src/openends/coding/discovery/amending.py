"""Add to a frame: themes among the answers that it leaves over, and the parts of one code."""

from dataclasses import replace
from itertools import count

import numpy as np

from openends.coding.arrays import Flags, Floats, Indices, moments, snap
from openends.coding.codebook import Code, Codebook, label_key
from openends.coding.discovery.describing import describe
from openends.coding.discovery.drafting import discover, given
from openends.coding.discovery.labels import Label
from openends.coding.reading.block import Block
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.labelled import as_drafted
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.themes import CUT, Split

FEWEST = 4  # Different answers that a proposal needs.
MOST_PROPOSALS = 10
KEPT = 0.6  # The share of its answers that a proposal must take, once it is a code.
NEW = 0.25  # And their share of all that it then takes.
APART = 6.0  # Parts are much alike. Were they near misses too, learning would give each all.
LOOSE = 0.25  # The most of a code that may go to parts whose labels it does not fit.
RIDGE = 0.3
PER_PART = 1000  # Clauses that a split looks at.


def propose(meaning: Meaning, others: Sample, whole: Sample, seed: int) -> list[Code]:
    """Themes among the `others`, which have no code. Each is tried out on the `whole` survey."""
    book = meaning.codebook
    if len(others.block) < FEWEST:
        return []
    themes, drafted = discover(meaning, others, None, None, seed)
    if not themes.numbers:
        return []
    kept: list[Code] = []
    for code, promised in zip(drafted.codes[len(book) :], given(themes, others).T, strict=True):
        if len(kept) < MOST_PROPOSALS and _keeps_promise(code, promised, others, whole, meaning):
            kept.append(replace(code, number=book.next_number + len(kept), net=""))
    return kept


def _keeps_promise(
    code: Code, promised: Flags, others: Sample, whole: Sample, meaning: Meaning
) -> bool:
    """Whether the code, once accepted, takes the answers that it was found among, and few more."""
    accepted = promised.sum() >= FEWEST and as_drafted([code], whole, meaning)
    if not accepted:
        return False
    found = others.block.counts @ (given(accepted, others)[:, 0] & promised)
    if found < KEPT * (others.block.counts @ promised):
        return False
    return bool(found >= NEW * (whole.block.counts @ given(accepted, whole)[:, 0]))


def split(meaning: Meaning, code: Code, parts: int, sample: Sample, seed: int) -> Meaning:
    """Retire a code for `parts` new ones, found among the clauses that earned it in `sample`."""
    book = meaning.codebook
    earned = np.unique(meaning.evidence(sample.block).clause[:, book.numbers.index(code.number)])
    if not 2 <= parts <= len(earned):
        raise ValueError(
            f"{code.label!r} has {len(earned)} different answers, so it cannot be split in {parts}."
        )
    earned = earned[: PER_PART * parts]
    clauses = _as_answers(sample, earned)
    # What they all have in common is now their subject, and tells no part from another.
    inside = Sample(clauses, Space.of(clauses), f"{sample.question or ''} {code.label}")
    themes, drafted = discover(meaning, inside, parts, None, seed)
    new = drafted.codes[len(book) :]
    if len(new) < 2:
        raise ValueError(f"The answers of {code.label!r} all say the same, so it cannot be split.")
    new, members = _with_remainder(new, themes.scores(clauses, inside.space), code, inside, book)
    # The step sees the survey's space, in which one centre cannot tell a part from all the rest.
    vectors = sample.vectors[earned]
    spread = moments(vectors, np.ones(len(earned))) + RIDGE * np.eye(vectors.shape[1])
    aims = np.linalg.solve(spread, vectors.T @ members).T
    aims = snap(aims / np.linalg.norm(aims, axis=1).max())
    place, rest = book.numbers.index(code.number), book.delete(code.number)
    new = tuple(replace(part, net=code.net) for part in new)
    codebook = replace(rest, codes=rest.codes[:place] + new + rest.codes[place:])
    return replace(meaning.then(Split(code.number, themes.numbers, aims, APART)), codebook=codebook)


def _with_remainder(
    parts: tuple[Code, ...], scores: Floats, code: Code, inside: Sample, book: Codebook
) -> tuple[tuple[Code, ...], Flags]:
    """The parts, and clauses × parts. If many fit no label, the smallest makes way for them."""
    closest, loose = scores.argmax(1), scores.max(1) < CUT
    if np.average(loose, weights=inside.block.counts) > LOOSE:
        last = int((inside.block.counts @ (scores >= CUT)).argmin())
        others = np.where(np.arange(len(parts)) == last, -1, scores)
        closest = np.where(others.max(1) >= CUT, others.argmax(1), last)
        names = (f"{code.label} (general{f' {n}' * (n > 1)})" for n in count(1))
        name = next(name for name in names if label_key(name) not in map(label_key, book.labels))
        remainder = describe(parts[last].number, Label(name, (), 0), closest == last, inside)
        parts = (*parts[:last], remainder, *parts[last + 1 :])
    return parts, closest[:, None] == np.arange(len(parts))


def _as_answers(sample: Sample, clauses: Indices) -> Block:
    """These clauses, each as an answer of its own."""
    block, texts = sample.block, [sample.clauses[clause] for clause in clauses]
    return Block(
        texts,
        block.counts[block.owners[clauses]],
        np.arange(len(texts) + 1),
        np.array([(0, len(text)) for text in texts]),
        block.vectors[clauses],
        block.words[clauses],
        block.vocabulary,
        block.word_vectors,
    )
