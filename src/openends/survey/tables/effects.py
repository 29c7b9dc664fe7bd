"""How codes depend on who answered, and how a score depends on codes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from openends.formats.headings import listed, match_column
from openends.survey.intake.groups import Groups
from openends.survey.intake.numbers import read_scores
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.groups import WAVE, groups_by
from openends.survey.tables.likeness import like_with_like
from openends.survey.tables.lines import comparable_themes, holders, smallest_cell, theme_lines
from openends.survey.tables.other_box import tabulated
from openends.survey.tables.records import Estimate, Prevalence, ScoreRow, Scores, Term
from openends.survey.tables.significance import Persons, persons
from openends.survey.tables.sums import Floats, Mask

FEWEST = 5
"""Nothing is estimated from fewer respondents."""


def prevalence(
    snapshot: Snapshot,
    question: str | None = None,
    traits: Sequence[str] = (),
    *,
    wave: str | None = None,
    min_count: int | None = None,
) -> Prevalence:
    """Regress each code and net on several traits at once, as a structural topic model does.

    The model is linear, so an effect is a difference in percentage points from the trait's
    largest group, with the other traits held equal.
    """
    responses = tabulated(snapshot, question)
    least = max(FEWEST, smallest_cell(snapshot, min_count))
    named = (
        groups_by(snapshot, name) for name in ([traits] if isinstance(traits, str) else traits)
    )
    groups = list({group.column: group for group in named}.values())
    if not groups:
        raise ValueError("Name at least one closed question as a trait.")
    rows = responses.answering & responses.in_wave(wave) & (responses.weights > 0)
    rows = _in_large_groups(groups, rows, least)
    columns = dict(pair for group in groups for pair in _terms(group, rows, least))
    design = np.column_stack([np.ones(rows.sum()), *columns.values()])
    if np.linalg.matrix_rank(design.T @ design) < design.shape[1]:
        names = listed(group.column for group in groups)
        raise ValueError(f"The effects of {names} cannot be told apart. Leave one of them out.")
    lines, members = theme_lines(responses)[0], holders(responses)
    keep, sheet = comparable_themes(responses, rows, least), snapshot.find(question)
    who = None if (who := persons(sheet)) is None else who[rows]

    def fit(members: Mask) -> list[list[Estimate]]:
        return regress(design, members[rows][:, keep], responses.weights[rows], who, scale=100)

    estimates = fit(members)
    if any(group.is_waves for group in groups) and (like := like_with_like(sheet)) is not None:
        of_waves = [False, *(term.trait == WAVE for term in columns)]
        estimates = [
            [
                b if is_wave and b.p > a.p else a
                for a, b, is_wave in zip(*both, of_waves, strict=True)
            ]
            for both in zip(
                estimates, fit(holders(tabulated(snapshot, question, like))), strict=True
            )
        ]
    note = (
        f"Base: the {rows.sum():,} who answered and are in a group of at least {least} on every "
        "trait. Percentage points against the reference group with the other traits held equal, "
        f"from a {'weighted ' * responses.weighted}linear regression. Intervals are 95%, and not "
        "corrected for multiple comparisons."
    )
    effects = {
        line: tuple(some[1:]) for line, some in zip(compress(lines, keep), estimates, strict=True)
    }
    return Prevalence(responses.question.name, int(rows.sum()), tuple(columns), effects, note)


def scores(
    snapshot: Snapshot,
    question: str | None = None,
    score: str = "",
    *,
    wave: str | None = None,
    min_count: int | None = None,
) -> Scores:
    """The mean of a rating among those who mention each code or net, against all others."""
    responses = tabulated(snapshot, question)
    least = max(FEWEST, smallest_cell(snapshot, min_count))
    column = match_column(score, snapshot.column_texts)
    values = read_scores(snapshot.table([column])[column], column)
    rows = responses.answering & responses.in_wave(wave) & (responses.weights > 0)
    rows &= np.isfinite(values)
    if rows.sum() < least:
        raise ValueError(
            f"Fewer than {least} who answered have a score in {column!r}. Name another."
        )
    lines, members = theme_lines(responses)[0], holders(responses)
    keep = comparable_themes(responses, rows, least)
    who = None if (who := persons(snapshot.find(question))) is None else who[rows]
    values, weights, found = values[rows], responses.weights[rows], []
    for line, mentions in zip(compress(lines, keep), members.T[keep][:, rows], strict=True):
        design = np.array([np.ones(len(values)), mentions]).T
        ((others, gap),) = regress(design, values[:, None], weights, who)
        found.append(
            ScoreRow(line, int(mentions.sum()), others.value + gap.value, others.value, gap)
        )
    found.sort(key=lambda row: -row.difference.value)
    note = (
        f"Base: the {rows.sum():,} who answered and gave a score. The "
        f"{'weighted ' * responses.weighted}mean of those who mention a theme, less that of the "
        "others. Intervals are 95%, and not corrected for multiple comparisons. A difference does "
        "not show a cause."
    )
    mean = float(np.average(values, weights=weights))
    return Scores(responses.question.name, column, int(rows.sum()), mean, tuple(found), note)


def regress(
    design: Floats, outcomes: NDArray, weights: Floats, who: Persons = None, scale: float = 1
) -> list[list[Estimate]]:
    """Weighted least squares for each column of `outcomes`, with weights as sampling weights.

    A standard error is the larger of the robust one (HC1) and the one for equal variances. The
    robust one alone calls it certain when nobody in a small group gives a rare code.
    The robust one sums the rows of each person in `who`.
    """
    from scipy import special

    count, terms = design.shape
    weighted = design * weights[:, None]
    influence = weighted @ np.linalg.inv(weighted.T @ design)
    squared, freedom = influence**2, max(count - terms, 1)
    results = []
    for start in range(0, outcomes.shape[1], 8):  # A few at a time, to bound the memory.
        some = outcomes[:, start : start + 8].astype(float)
        slopes = influence.T @ some
        misses = (some - design @ slopes) * (count / freedom) ** 0.5
        equal = np.outer(squared.sum(axis=0), weights @ misses**2 / weights.sum())
        robust = squared.T @ misses**2 if who is None else _clustered(influence, misses, who)
        errors = np.sqrt(np.maximum(robust, equal)) + 1e-12
        margins = special.stdtrit(freedom, 0.975) * errors
        p = 2 * special.stdtr(freedom, -np.abs(slopes) / errors)
        fields = np.array(
            [scale * slopes, scale * (slopes - margins), scale * (slopes + margins), p]
        )
        results += [[Estimate(*one) for one in outcome] for outcome in fields.T.tolist()]
    return results


def _clustered(influence: Floats, misses: Floats, who: NDArray[np.intp]) -> Floats:
    return np.array(
        [[(np.bincount(who, pull * miss) ** 2).sum() for miss in misses.T] for pull in influence.T]
    )


def _in_large_groups(traits: list[Groups], rows: Mask, least: int) -> Mask:
    """Leave out respondents with a blank trait or a rare one, until no group is too small."""
    before = -1
    while before != (before := rows.sum()):
        for trait in traits:
            rows = rows & trait.members[(trait.members & rows).sum(axis=1) >= least].any(axis=0)
    return rows


def _terms(trait: Groups, rows: Mask, least: int) -> list[tuple[Term, Mask]]:
    members = trait.members[:, rows]
    sizes = members.sum(axis=1)
    largest = None if trait.overlap else int(sizes.argmax())
    reference = "not chosen" if largest is None else trait.names[largest]
    terms = [
        (Term(trait.column, name, reference, int(sizes[n])), members[n])
        for n, name in enumerate(trait.names)
        if n != largest and least <= sizes[n] <= rows.sum() - least
    ]
    if not terms:
        raise ValueError(
            f"{trait.column!r} has no two groups of at least {least} who answered. Leave it out."
        )
    return terms
