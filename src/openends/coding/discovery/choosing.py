"""Choose, among many labels, the few that code the most clauses rightly."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from openends.coding.arrays import Flags
from openends.coding.codebook import label_key
from openends.coding.discovery.claims import Claims
from openends.coding.discovery.labels import Label
from openends.coding.reading.cues import cue_of

MOST_CODES = 40
LEAST = 0.06  # What a code must add, per square root of the number of clauses.
FEWEST = 2.8  # And at least, unless the survey is very small.
TRUSTED = 0.1  # The least trust in a label that is chosen freely.
MISTAKE = 0.1  # What a wrong clause costs, where a right one gains 1.
ECHO = 0.035  # A phrase in this share of the clauses may be a mere echo of the subject,
OWN = 0.45  # unless no other code explains this share of them.
TWINS = 0.7  # A label adds nothing if this share of its clauses are one code's already.
INSIDE = 0.6  # A code is part of another that is as sure of this share of it.
KINDRED, ONE_THING = 0.15, 0.55  # Cosines of two labels' clauses: for synonyms, and for any two.
RELATED, SYNONYM = 0.2, 0.7  # Cosines of the labels themselves.
SLIPS = 0.2  # A slip is used at most this often, for each use of the word.
PARTNER = 0.2  # What a second phrase must add to a first, to be named beside it.
USUAL = 0.6  # A longer phrase is a word's usual name, if this share of its uses are in it.


class Choice(NamedTuple):
    label: Label
    claims: list[int]
    """The labels that it stands for."""


def choose(claims: Claims, n_codes: int | None, taken: Sequence[str]) -> list[Choice]:
    """No two have one label, and none has one that is `taken`."""
    chosen = list(_best_first(claims, n_codes, set(map(label_key, taken))))
    return chosen if n_codes else _pruned(claims, chosen)


def _best_first(claims: Claims, n_codes: int | None, taken: set[str]) -> Iterator[Choice]:
    """The next code is the one that adds most to those before it."""
    weights, right = claims.sample.weights, claims.right
    mistakes = MISTAKE * (claims.sizes - weights @ right)
    least = 0 if n_codes else max(LEAST * weights.sum() ** 0.5, min(weights.sum() / 100, FEWEST))
    covered, added = np.zeros(len(weights)), right.copy()
    keys = np.array([label_key(label.text) for label in claims.labels])
    unused, good = np.ones(len(keys), bool), claims.trust >= TRUSTED
    for _ in range(n_codes or MOST_CODES):
        added.data = np.maximum(right.data - covered[right.indices], 0)
        gains = (weights @ added - mistakes) * claims.trust
        if (good & (gains > least)).any():
            first = int((gains * good).argmax())
        elif unused.any() and (n_codes or unused.all()):  # More codes are wanted than are good.
            first = int(((weights @ added + 1e-6) * claims.trust * unused).argmax())
        else:
            return
        choice = _with_twins(claims, first, unused & (gains > 0))
        if (key := label_key(choice.label.text)) in taken:  # "A & B" may be, though A is not.
            choice = Choice(claims.labels[first], [first])
        yield choice
        taken.add(key)
        unused &= keys != key
        named = set(cue_of(choice.label.text, claims.sample.function_words).split())
        good &= [bool(label.net) or not label.words <= named for label in claims.labels]
        for label in choice.claims:
            covered = np.maximum(covered, right[:, label].toarray())
            unused &= keys != keys[label]
            good &= unused & (claims.overlap(label) < TWINS)


def _with_twins(claims: Claims, first: int, free: Flags) -> Choice:
    """A label with its synonyms and slips, and with one more that is worth naming beside it."""
    own, said = claims.labels[first], claims.said
    close, alike = claims.centres @ claims.centres[first], claims.meanings @ claims.meanings[first]
    same, partners = [first], []
    for other in np.flatnonzero(free & (close >= KINDRED)).tolist():
        label, new = claims.labels[other], claims.sample.weights @ (said[:, other] > said[:, first])
        if label.net or label.words < own.words or new < TWINS * claims.uses[other]:
            continue
        merit = new * claims.trust[other] / (claims.sizes[first] * claims.trust[first])
        if alike[other] >= SYNONYM or (own.is_like(label) and new < SLIPS * claims.uses[first]):
            same.append(other)
        elif close[other] >= ONE_THING and alike[other] >= RELATED and merit > PARTNER:
            partners += [(merit, other)] * own.pairs_with(label)
    if partners:
        partner = max(partners)[1]
        return Choice(own.beside(claims.labels[partner]), [*same, partner])
    most_said = max(same, key=lambda label: claims.uses[label] * claims.labels[label].form)
    return Choice(_usual(claims, first if own.net else most_said, free), same)


def _usual(claims: Claims, short: int, free: Flags) -> Label:
    """A word's usual name, as "Keyboard shortcuts" is for "Shortcuts"."""
    own, common = claims.labels[short], free & (claims.uses >= USUAL * claims.uses[short])
    longer = [
        (claims.uses[n], label.text)
        for n, label in enumerate(claims.labels)
        if common[n] and label.words > own.words and label.form >= own.form / 2 and not label.net
    ]
    return own._replace(text=max(longer)[1]) if longer and not own.net else own


def _pruned(claims: Claims, chosen: list[Choice]) -> list[Choice]:
    """Join each code to one that holds most of it, and drop the echoes.

    An echo is a phrase that comes up all over a survey, mostly beside a code that says more.
    """
    weights = claims.sample.weights
    chances = np.array([claims.right[:, choice.claims].max(1).toarray() for choice in chosen])
    general = np.array([bool(choice.label.net) for choice in chosen])
    for code in reversed(range(len(chosen))):
        own, size = chances[code].copy(), weights @ chances[code]
        chances[code] = 0
        shared = np.minimum(own, chances) @ weights * (general >= general[code])
        unexplained = weights @ np.maximum(own - chances.max(0), 0)
        if shared.max() > INSIDE * size:
            chosen[shared.argmax()].claims.extend(chosen[code].claims)
        elif general[code] or size <= ECHO * weights.sum() or unexplained >= OWN * size:
            chances[code] = own
    return list(compress(chosen, map(np.any, chances))) or chosen
