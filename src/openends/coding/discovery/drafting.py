"""Draft a codebook from answers alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from openends import progress
from openends.coding.arrays import Flags, highest
from openends.coding.codebook import Codebook
from openends.coding.discovery.choosing import choose
from openends.coding.discovery.claims import Claims
from openends.coding.discovery.describing import describe
from openends.coding.discovery.grouping import group
from openends.coding.discovery.labels import Label, labels_for
from openends.coding.discovery.nets import nets
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.themes import Themes, margins


def discover(
    sample: Sample, reader: Reader, n_codes: int | None, engine: Any, seed: int, book: Codebook
) -> tuple[Themes, Codebook]:
    """The codebook with the sample's themes added, largest first, and the scorer for them."""
    progress.report("Finding the themes")
    groups = group(sample, n_codes, engine, seed)
    claims = Claims(sample, groups, reader, *labels_for(sample, groups, reader, book.labels))
    chosen = _largest_first(claims, list(choose(claims, n_codes)))
    if not chosen:
        return Themes([], sample.vectors[:0]), book
    themes = claims.themes(chosen, book.next_number)
    labels = _distinct(claims, chosen, book.labels)
    members = _members(themes, sample, claims.said_by(chosen))
    codes = (
        replace(describe(number, label.text, column, sample, groups), net=net)
        for number, label, column, net in zip(
            themes.numbers, labels, members.T, nets(sample, members, labels, reader), strict=True
        )
    )
    return themes, replace(book, codes=(*book, *codes))


def given(themes: Themes, sample: Sample) -> Flags:
    """Answers × codes."""
    best = highest(themes.scores(sample.block, sample.space), sample.block.bounds)
    return margins(best, themes.cut, themes.floor) >= 0


def _largest_first(claims: Claims, chosen: list[list[int]]) -> list[list[int]]:
    """Less those that take nothing once they compete."""
    if not chosen:
        return chosen
    people = claims.sample.block.counts @ given(claims.themes(chosen), claims.sample)
    return [chosen[code] for code in np.argsort(-people, kind="stable") if people[code]]


def _distinct(claims: Claims, chosen: list[list[int]], taken: Sequence[str]) -> list[Label]:
    """Each code's fullest wording that no other code has."""
    plain = [claims.labels[code[0]] for code in chosen]
    used = {text.casefold() for text in (*taken, *(label.text for label in plain))}
    labels = []
    for code, label in zip(chosen, plain, strict=True):
        full = claims.wording(code)
        labels.append(label if full.text.casefold() in used else full)
        used.add(full.text.casefold())
    return labels


def _members(themes: Themes, sample: Sample, said: Flags) -> Flags:
    """Clauses × codes: those that earn each code, or failing that, those that say its label."""
    earning = themes.scores(sample.block, sample.space) >= themes.floor
    return np.where(earning.any(0), earning, said)


def stability(sample: Sample, reader: Reader, n_codes: int | None, engine: Any, seed: int) -> float:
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
        themes, _ = discover(part, reader, n_codes, engine, seed, Codebook())
        codings.append(given(themes, Sample(block, space)))
    return matched_f1(*codings)
