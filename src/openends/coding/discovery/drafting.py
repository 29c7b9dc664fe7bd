"""Draft a codebook from answers alone."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from openends.coding.arrays import directions, highest
from openends.coding.codebook import Code, Codebook
from openends.coding.discovery.describing import describe
from openends.coding.discovery.engines import Groups
from openends.coding.discovery.grouping import discover
from openends.coding.discovery.nets import nets
from openends.coding.model import Model
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.evidence import Evidence
from openends.coding.scoring.themes import CUT, Split, Themes, margins

SAME_THEME = 0.45  # The cosine from which two groups make one proposal.
CLOSE = 0.5  # The cosine from which a clause counts towards a proposal.
FEWEST = 4  # Different answers that a proposal needs.
MOST_PROPOSALS = 10
PER_PART = 1000  # Clauses that a split looks at.


def find_themes(
    sample: Sample, n_codes: int | None, engine: Any, seed: int
) -> tuple[Themes, Groups]:
    """Themes numbered from the largest down, and the clauses at the core of each."""
    groups = discover(sample, n_codes, engine, seed)
    aims = sample.aims(sample.centres(groups.votes))
    scores = Themes([], aims).scores(sample.block, sample.space)
    given = margins(highest(scores, sample.block.bounds)) >= 0
    order = np.argsort(-(sample.block.counts @ given), kind="stable")
    core = (scores >= CUT) & (scores == scores.max(1, keepdims=True))
    members = np.where(core.any(0), core, groups.votes > 0)
    words = None if groups.words is None else groups.words[:, order]
    return Themes(list(range(1, len(order) + 1)), aims[order]), Groups(members[:, order], words)


def draft(sample: Sample, groups: Groups, reader: Reader) -> Codebook:
    """Named codes in nets."""
    codes = describe(sample, groups, reader)
    named = nets(sample, groups.members, [code.label for code in codes], reader)
    return Codebook(tuple(replace(code, net=net) for code, net in zip(codes, named, strict=True)))


def propose(others: Sample, codebook: Codebook, reader: Reader, seed: int) -> list[Code]:
    """Themes among answers that have no code: only those that several of them share closely."""
    if len(others.block) < FEWEST:
        return []
    votes = discover(others, None, None, seed).votes
    centres = others.centres(votes)
    count, themes = connected_components(centres @ centres.T > SAME_THEME)
    members = (votes > 0) & (others.vectors @ centres.T >= CLOSE)
    members = members @ (themes[:, None] == np.arange(count))
    people = np.logical_or.reduceat(members, others.block.bounds[:-1]).sum(0)
    order = np.argsort(-people, kind="stable")
    kept = order[people[order] >= FEWEST][:MOST_PROPOSALS]
    if not len(kept):
        return []
    return describe(others, Groups(members[:, kept]), reader, codebook.next_number, codebook.labels)


def split(model: Model, code: Code, parts: int, sample: Sample, reader: Reader, seed: int) -> Model:
    """Retire a code for `parts` new ones, found among the clauses that earned it in `sample`."""
    book = model.codebook
    earned = np.zeros(len(sample.weights), bool)
    earned[model.evidence(sample.block).clause[:, book.numbers.index(code.number)]] = True
    if not 2 <= parts <= earned.sum():
        raise ValueError(
            f"{code.label!r} has {earned.sum()} different answers, "
            f"so it cannot be split in {parts}."
        )
    some = earned & (earned.cumsum() <= PER_PART * parts)
    centres = directions(sample.centres(discover(sample, parts, None, seed, some).votes))
    closest = sample.space.by_clause(sample.block, centres).argmax(1)
    used = np.unique(closest[earned])
    if len(used) < 2:
        raise ValueError(f"The answers of {code.label!r} all say the same, so it cannot be split.")
    members = earned[:, None] & (closest[:, None] == used)
    codes = describe(sample, Groups(members), reader, book.next_number, book.labels)
    place, rest = book.numbers.index(code.number), book.delete(code.number)
    new = tuple(replace(part, net=code.net) for part in codes)
    codebook = replace(rest, codes=rest.codes[:place] + new + rest.codes[place:])
    step = Split(code.number, [part.number for part in codes], centres[used])
    return replace(model.then(step), codebook=codebook)


def stability(sample: Sample, n_codes: int | None, engine: Any, seed: int) -> float:
    from openends.metrics import matched_f1

    block, codings = sample.block, []
    if len(block) < 2:
        raise ValueError("Stability needs at least two different answers.")
    shares = np.random.default_rng(seed).binomial(block.counts, 0.5)
    shares[:2] = block.counts[0], 0  # Neither half is empty.
    for counts in shares, block.counts - shares:
        half = replace(block, counts=counts).take(np.flatnonzero(counts))
        space = Space.of(half)
        themes, _ = find_themes(Sample(half, space, sample.question), n_codes, engine, seed)
        given = themes(Evidence.none(len(block)), block, space, Codebook()).given
        codings.append(given)
    return matched_f1(*codings)
