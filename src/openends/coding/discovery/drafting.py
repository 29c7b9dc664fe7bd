"""Draft a codebook from answers alone."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from openends import progress
from openends.coding.arrays import Flags, highest
from openends.coding.codebook import Codebook
from openends.coding.discovery.choosing import Choice, choose
from openends.coding.discovery.claims import Claims
from openends.coding.discovery.describing import describe
from openends.coding.discovery.grouping import group
from openends.coding.discovery.labels import labels_for
from openends.coding.discovery.nets import nets
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.labelled import sided
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.themes import Themes, margins


def discover(
    meaning: Meaning, sample: Sample, n_codes: int | None, engine: Any, seed: int
) -> tuple[Themes, Codebook]:
    """The codebook with the sample's themes added, and the scorer for them."""
    progress.report("Finding the themes")
    book, reader = meaning.codebook, meaning.reader
    groups = group(sample, n_codes, engine, seed)
    offered, said = labels_for(sample, groups, reader, book.labels)
    claims = Claims(sample, groups, reader, offered, said) if offered else None
    chosen = _in_order(claims, choose(claims, n_codes, book.labels), reader) if claims else []
    if not (claims and chosen):
        return Themes([], sample.vectors[:0]), book
    labels, parts = zip(*chosen, strict=True)
    themes, said = claims.themes(parts, book.next_number), claims.said_by(parts)
    themes = sided(themes, [label.text for label in labels], said, sample, meaning)
    members = _members(themes, sample, said)
    codes = (
        describe(number, label, column, sample, groups)
        for number, label, column in zip(themes.numbers, labels, members.T, strict=True)
    )
    return themes, replace(book, codes=(*book, *codes))


def given(themes: Themes, sample: Sample) -> Flags:
    """Answers × codes."""
    best = highest(themes.scores(sample.block, sample.space), sample.block.bounds)
    return margins(best, themes.cut, themes.floor) >= 0


def _in_order(claims: Claims, chosen: list[Choice], reader: Reader) -> list[Choice]:
    """Largest first, with each net's codes together. One that takes nothing is left out."""
    sample, parts = claims.sample, [choice.claims for choice in chosen]
    people = sample.block.counts @ given(claims.themes(parts), sample)
    order = [code for code in np.argsort(-people, kind="stable").tolist() if people[code]]
    labels = [chosen[code].label for code in order]
    families: dict[str | int, list[Choice]] = {}
    netted = nets(sample, claims.said_by(parts)[:, order], labels, reader)
    for code, label, net in zip(order, labels, netted, strict=True):
        families.setdefault(net or code, []).append(Choice(label._replace(net=net), parts[code]))
    return list(chain(*families.values()))


def _members(themes: Themes, sample: Sample, said: Flags) -> Flags:
    """Clauses × codes: those that earn each code, or failing that, those that say its label."""
    earning = themes.scores(sample.block, sample.space) >= themes.floor
    return np.where(earning.any(0), earning, said)


def stability(
    meaning: Meaning, sample: Sample, n_codes: int | None, engine: Any, seed: int
) -> float:
    """The matched F1 between the codes that two random halves of the people give rise to."""
    from openends.metrics import matched_f1

    block, codings = sample.block, []
    if len(block) < 2:
        raise ValueError("Stability needs at least two different answers.")
    shares = np.random.default_rng(seed).binomial(block.counts, 0.5)
    shares[:2] = block.counts[0], 0  # Neither half is empty.
    for counts in shares, block.counts - shares:
        half = replace(block, counts=counts).take(np.flatnonzero(counts))
        space = Space.of(half)
        part = Sample(half, space, sample.question)
        themes, _ = discover(replace(meaning, codebook=Codebook()), part, n_codes, engine, seed)
        codings.append(given(themes, Sample(block, space)))
    return matched_f1(*codings)
