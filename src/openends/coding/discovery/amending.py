"""Add to a frame: themes among the answers that it leaves over, and the parts of one code."""

from dataclasses import replace

import numpy as np

from openends.coding.arrays import Flags, directions
from openends.coding.codebook import Code
from openends.coding.discovery.drafting import discover, given
from openends.coding.reading.block import Block
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.labelled import as_drafted
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.themes import Split

FEWEST = 4  # Different answers that a proposal needs.
MOST_PROPOSALS = 10
KEPT = 0.6  # The share of its answers that a proposal must take, once it is a code.
NEW = 0.25  # And their share of all that it then takes.
APART = 6.0  # Parts are much alike. Were they near misses too, learning would give each all.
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
    members: Flags = np.zeros((len(sample.weights), len(new)), bool)
    members[earned, themes.scores(clauses, inside.space).argmax(1)] = True
    place, rest = book.numbers.index(code.number), book.delete(code.number)
    new = tuple(replace(part, net=code.net) for part in new)
    codebook = replace(rest, codes=rest.codes[:place] + new + rest.codes[place:])
    step = Split(code.number, themes.numbers, directions(sample.centres(members)), APART)
    return replace(meaning.then(step), codebook=codebook)


def _as_answers(sample: Sample, clauses: np.ndarray) -> Block:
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
