"""Plain sentences from a question's tables, and the analyst's edits of them.

A table of thirty codes makes hundreds of comparisons, and one in twenty of those is marked by
chance. So a difference becomes a finding only if it holds after Bonferroni's correction for all
the comparisons of its table.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from openends.survey.summary.records import Figures, Finding, Tones
from openends.survey.tables.records import Line, Prevalence, Row, Scores, Table
from openends.wording import percent, quoted, series

ALPHA = 0.05
LEADING, MOST = 3, 2
"""The themes that lead, and the differences that one table may report."""
LARGE_OTHER, FEWEST = 20, 5
TONED, EACH_SIDE = 0.75, 0.1
"""Praise and complaint are findings where so many mentions take a side, and both sides are taken.

Otherwise the question has settled the tone, or asks for no opinion.
"""
NOTE = (
    "A finding states a difference only if it is significant at 95% after Bonferroni's correction "
    "for all the comparisons in its table."
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

Claim = tuple[str, str]
"""What a sentence is about, which stays the same as its numbers change, and the sentence."""


def claims(figures: Figures, themes: Collection[int]) -> Iterator[Claim]:
    """`themes` are the codes that stand for something, unlike Other or Don't know."""
    if not _ranked(figures.total, themes):
        return
    yield from _leading(figures.total, themes)
    if figures.first and (firsts := _ranked(figures.first, themes)):
        yield "first", f"Named first: {_shares(firsts)}."
    sides = figures.tone_shares()
    if sum(sides) >= TONED and min(sides) >= EACH_SIDE:
        both = list(_tones(figures.tones[0], themes))
        yield from both * (len(both) == 2)
    if figures.trend:
        yield from _changes(figures.trend, _ranked(figures.trend, themes))
    for table in figures.groups:
        yield from _differences(table, _ranked(table, themes), _term(figures.heading(table.by)))
    if figures.prevalence:
        yield from _effects(figures.prevalence, figures, themes)
    if figures.scores:
        yield from _scores(figures.scores, _term(figures.heading(figures.scores.score)), themes)


def _ranked(table: Table, keys: Collection[object]) -> list[Row]:
    found = [row for row in table.rows if row.line.key in keys and row.cells[0].count]
    return sorted(found, key=lambda row: -_share(row))


def _share(row: Row) -> float:
    return row.cells[0].percent or 0


def _name(line: Line) -> str:
    return quoted(line.label, 80)


def _term(text: str) -> str:
    """A closed question or a group. A long one would run into the sentence."""
    return text if len(text.split()) <= 3 and "?" not in text else quoted(text, 80)


def _shares(rows: Sequence[Row]) -> str:
    return series([f"{_name(row.line)} ({percent(_share(row))})" for row in rows[:LEADING]])


def _holds(p: float, comparisons: int) -> bool:
    return p * comparisons < ALPHA


def _p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _chance(is_marked: bool) -> str:
    return " What the table marks may be chance." * is_marked


def _leading(total: Table, themes: Collection[int]) -> Iterator[Claim]:
    codes = _ranked(total, themes)
    first, *others = (f"{percent(_share(row))} {_name(row.line)}" for row in codes[:LEADING])
    shares = series([first.replace(" ", " mention ", 1), *others])
    yield "leading", f"Of the {total.bases[0].count:,} who answered, {shares}."
    nets = _ranked(total, [row.line.key for row in total.rows if row.line.kind == "net"])
    if nets := [row for row in nets if _share(row) > _share(codes[0])]:
        yield "nets", f"Taking related codes together, they mention {_shares(nets)}."
    for row in total.rows:
        if (row.line.kind, row.line.key) == ("state", "other") and _share(row) >= LARGE_OTHER:
            yield "other", f"{percent(_share(row))} said something that fits no code."


def _tones(tones: Tones, themes: Collection[int]) -> Iterator[Claim]:
    for table, verb in ((tones.complaint, "complain about"), (tones.praise, "praise")):
        if rows := [row for row in _ranked(table, themes) if (row.cells[0].count or 0) >= FEWEST]:
            yield table.mentions, f"They {verb} {_shares(rows)}."


def _changes(table: Table, rows: Sequence[Row]) -> Iterator[Claim]:
    """From the last wave but one to the last."""
    if len(table.bases) < 3 or any(base.small for base in table.bases[-2:]):
        return
    span = f"from {table.bases[-2].name} to {table.bases[-1].name}"
    tested = [row for row in rows if row.cells[-1].change is not None]
    clear = [row for row in tested if _holds(_p(row.cells[-1].z[-2]), len(tested))]
    for row in sorted(clear, key=lambda row: -abs(row.cells[-1].z[-2]))[: 2 * MOST]:
        before, now = row.cells[-2:]
        verb = "rose" if (now.change or 0) > 0 else "fell"
        shares = f"{percent(before.percent)} to {percent(now.percent)}"
        yield f"trend/{row.line.key}", f"{_name(row.line)} {verb} {span}: {shares}."
    if tested and not clear:
        chance = _chance(any(row.cells[-1].significant for row in tested))
        yield "trend", f"No clear change was found {span}.{chance}"


def _differences(table: Table, rows: Sequence[Row], subject: str) -> Iterator[Claim]:
    """For each code, the two groups that differ most surely."""
    names = [base.name for base in table.bases]
    groups = [n for n, base in enumerate(table.bases) if n and not base.small]
    pairs = [(high, low) for high in groups for low in groups if high != low]
    if not pairs:
        return
    found = [(*max((row.cells[a].z[b], a, b) for a, b in pairs), row) for row in rows]
    clear = [one for one in found if _holds(_p(one[0]), len(rows) * len(pairs) // 2)]
    for _, *sides, row in sorted(clear, key=lambda one: -one[0])[:MOST]:
        high, low = (f"{_term(names[n])} ({percent(row.cells[n].percent)})" for n in sides)
        sentence = f"By {subject}, {_name(row.line)} comes up more for {high} than for {low}."
        yield f"by/{table.by}/{row.line.key}", sentence
    if not clear and any(one[0] for one in found):
        chance = _chance(any(_holds(_p(one[0]), 1) for one in found))
        yield f"by/{table.by}", f"No clear difference was found by {subject}.{chance}"


def _effects(found: Prevalence, figures: Figures, themes: Collection[int]) -> Iterator[Claim]:
    """For the traits that have no table of their own."""
    tabled = {table.by for table in figures.groups}
    effects = [
        (estimate, term, line)
        for line, estimates in found.effects.items()
        for term, estimate in zip(found.terms, estimates, strict=True)
        if line.key in themes
    ]
    clear = [e for e in effects if _holds(e[0].p, len(effects)) and e[1].trait not in tabled]
    for estimate, term, line in sorted(clear, key=lambda one: one[0].p)[:MOST]:
        gap = f"{abs(estimate.value):.0f} points {'more' if estimate.value > 0 else 'less'}"
        yield (
            f"trait/{term.trait}/{term.level}/{line.key}",
            f"By {_term(figures.heading(term.trait))}, {_name(line)} comes up {gap} for "
            f"{_term(term.level)} than for {_term(term.reference)}, other traits being equal.",
        )


def _scores(found: Scores, subject: str, themes: Collection[int]) -> Iterator[Claim]:
    """The themes that go with the lowest scores, and the one that goes with the highest."""
    rows = [row for row in found.rows if row.line.key in themes]
    clear = [row for row in rows if _holds(row.difference.p, len(rows))]
    lower = [row for row in reversed(clear) if row.difference.value < 0][:MOST]
    for row in [*lower, *[row for row in clear if row.difference.value > 0][:1]]:
        side = "lower" if row.difference.value < 0 else "higher"
        yield (
            f"score/{found.score}/{row.line.key}",
            f"Those who mention {_name(row.line)} score {side} on {subject}: {row.mean:.1f} on "
            f"average, against {row.others:.1f} for the rest.",
        )
    if rows and not clear:
        chance = _chance(any(row.difference.significant for row in rows))
        yield f"score/{found.score}", f"No theme clearly goes with the score on {subject}.{chance}"


def edited(wanted: Mapping[str, Any], question: str, made: Sequence[Claim]) -> list[Finding]:
    """The sentences and the analyst's own, as the analyst has reworded, hidden and ordered them."""
    reworded, hidden = wanted.get("reworded", {}), wanted.get("hidden_findings", ())
    found = []
    for key, sentence in ((f"{question}/{about}", sentence) for about, sentence in made):
        was, text = reworded.get(key, (sentence, sentence))
        holds = _still_true(text, was, sentence)
        shown, outdated = (text, "") if holds else (sentence, text)
        found.append(Finding(key, question, shown, sentence, key in hidden, outdated))
    for key, (about, text) in wanted.get("own_findings", {}).items():
        found += [Finding(key, about, text, hidden=key in hidden)] * (about == question)
    order = wanted.get("finding_order", [])
    return sorted(found, key=lambda one: order.index(one.key) if one.key in order else len(order))


def _still_true(text: str, was: str, now: str) -> bool:
    """An edit stands while the sentence that it reworded says the same, in the numbers it kept."""
    if _NUMBER.sub("", was) != _NUMBER.sub("", now):
        return False
    pairs = zip(_NUMBER.findall(was), _NUMBER.findall(now), strict=True)
    return not any(old != new and old in _NUMBER.findall(text) for old, new in pairs)
