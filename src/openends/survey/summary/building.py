"""Gathers a study's tables, findings, quotes and methods into one summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from openends.coding.codebook import label_key
from openends.survey.store import copies
from openends.survey.store.records import OTHER
from openends.survey.store.snapshot import Snapshot
from openends.survey.summary import findings
from openends.survey.summary.census import Census
from openends.survey.summary.figures import figures_of, hidden_codes, masker
from openends.survey.summary.quotes import CANDIDATES, LONGEST, Quoter, own_description
from openends.survey.summary.records import (
    Figures,
    Finding,
    Leftovers,
    Quote,
    Section,
    Summary,
    Theme,
)
from openends.survey.tables.records import Table
from openends.survey.tables.spellings import Spellings
from openends.survey.tables.trust import UNCHECKED, precision
from openends.wording import opening, plural, quoted, series

QUOTES = 3
KEYWORDS = 5
DOUBTED = 4
RARE_NAMES = 40
LISTED = 6
"""Spellings of a name, uncoded answers, and groups of near copies."""


def summarize(snapshot: Snapshot, questions: Sequence[str] | None = None) -> Summary:
    """Of the named questions, or else of those that the analyst shows."""
    sections = [summarize_question(snapshot, name) for name in questions or shown(snapshot)]
    return summary_of(snapshot, sections, sum(wave.rows for wave in snapshot.waves))


def summary_of(snapshot: Snapshot, sections: list[Section], respondents: int) -> Summary:
    waves = len(snapshot.waves)
    scope = [plural(respondents, "respondent"), plural(len(sections), "question")]
    notes = [findings.NOTE]
    if any(theme.quotes for section in sections for theme in section.themes):
        notes.append(
            "Quotes illustrate a code, and are not a random sample. The software passes over "
            "answers that seem to name a person"
            + (", and hides contact details." if snapshot.masked else ".")
        )
    return Summary(
        title=title_of(snapshot),
        scope=" · ".join(scope + [f"{waves} waves"] * (waves > 1)),
        overview=findings.edited(snapshot.preferences, "", []),
        sections=sections,
        notes=notes,
    )


def in_order(snapshot: Snapshot) -> list[str]:
    names = [question.name for question in snapshot.questions]
    first = [name for name in snapshot.preferences.get("question_order", ()) if name in names]
    return list(dict.fromkeys([*first, *names]))


def shown(snapshot: Snapshot) -> list[str]:
    """The questions that a client sees."""
    hidden = snapshot.preferences.get("hidden_questions", ())
    return [name for name in in_order(snapshot) if name not in hidden]


def title_of(snapshot: Snapshot) -> str:
    """The analyst's title, or else the export's name in words."""
    name = " ".join(Path(snapshot.title).stem.replace("_", " ").split()) or "survey"
    return snapshot.preferences.get("title") or name[:1].upper() + name[1:]


def summarize_question(snapshot: Snapshot, question: str | None) -> Section:
    return section_of(Census(snapshot, snapshot.question(question).name))


def section_of(census: Census) -> Section:
    snapshot, info = census.snapshot, census.snapshot.question(census.question)
    figures, quoter, names = figures_of(census), census.quoter(), census.spellings()
    return Section(
        name=info.name,
        text=info.text or info.name,
        base=_base(figures.total, len(snapshot.waves)),
        caution=_caution(snapshot, info.name, figures.total),
        figures=figures,
        findings=findings_of(snapshot, info.name, figures),
        themes=list(_themes(snapshot, info.name, figures.total, quoter, names)),
        reliability=info.reliability,
        leftovers=_leftovers(snapshot, info.name, figures.total, quoter, names),
        method=census.method(),
    )


def findings_of(snapshot: Snapshot, question: str, figures: Figures) -> list[Finding]:
    made = findings.claims(figures, snapshot.codebook(question).with_role("theme"))
    return findings.edited(snapshot.preferences, question, list(made))


def _base(table: Table, waves: int) -> str:
    total = table.bases[0]
    base = f"Base: {total.count:,} who answered, of {plural(total.respondents, 'respondent')}"
    base += f" across {waves} waves." if waves > 1 else "."
    base += " Write-ins count together with the closed question's choices." * (
        table.mentions == "choices"
    )
    if table.weighted:
        base += (
            f" Shares are weighted (weighted base {total.weighted:,.0f}, effective base "
            f"{total.effective:,.0f}), and counts are not."
        )
    return base + " That is a small base." * total.small


def _caution(snapshot: Snapshot, question: str, total: Table) -> str:
    if not total.checked:
        return UNCHECKED.format("This") * bool(total.bases[0].count)
    found, hidden = precision(snapshot, question), hidden_codes(snapshot, question)
    doubted = [one.line.label for one in found.untrusted if one.line.key not in hidden]
    if not (found.checked and doubted):
        return found.sentence
    named = [quoted(masker(snapshot)(label), 60) for label in doubted[:DOUBTED]]
    named += [plural(len(doubted) - DOUBTED, "other code")] * (len(doubted) > DOUBTED)
    return f"{found.sentence} The checks do not yet bear out {series(named)}."


def _themes(
    snapshot: Snapshot, question: str, total: Table, quoter: Quoter, names: Spellings
) -> Iterator[Theme]:
    """The largest first, unless the analyst has put them in order."""
    sheet, words = snapshot.find(question), masker(snapshot)
    summaries = sheet.frame.summaries if quoter.is_wanted else {}
    rows = [row for row in total.rows if row.line.kind == "code" and row.cells[0].count]
    if not snapshot.preferences.get("code_order", {}).get(question):
        rows.sort(key=lambda row: -(row.cells[0].percent or 0))
    for row in rows:
        code = sheet.codebook.find(row.line.key)
        if code.role != "theme":
            continue
        spelt = names.codes.get(code.number, [])
        others = [one for one in spelt if label_key(one[0]) != label_key(code.label)]
        is_name = bool(spelt) or sheet.frame.kind == "names"
        keywords = filter(quoter.allows, code.keywords[: 0 if is_name else KEYWORDS])
        yield Theme(
            row.line,
            row.cells[0],
            about=words(own_description(code) or " · ".join(keywords)),
            written=words(summaries.get(code.number, "")),
            quotes=quoter.of_code(code.number, 0 if is_name else QUOTES),
            spellings=quoter.written(others[:LISTED]),
        )


def _leftovers(
    snapshot: Snapshot, question: str, total: Table, quoter: Quoter, names: Spellings
) -> Leftovers:
    sheet, words = snapshot.find(question), masker(snapshot)
    rest = {"other", *sheet.codebook.with_role("other")}
    is_list = sheet.info.kind == "names"
    is_shown = rest.isdisjoint(hidden_codes(snapshot, question))
    ids = np.flatnonzero((sheet.stand_ins.statuses(sheet.coding) == OTHER) & is_shown)
    commonest = ids[np.argsort(-sheet.answers.counts[ids], kind="stable")[: 2 * CANDIDATES]]
    proposals = [
        (words(code.label), Quote(said, "", "") if said and quoter.allows(code.quote) else None)
        for code in sheet.proposals
        for said in [opening(words(code.quote), LONGEST)]
    ]
    copied = [  # Who gave them stays out: the ID is a column of the export.
        replace(quote, count=len(group.respondents))
        for group in copies.listing(sheet, LISTED)
        for quote in quoter.among(group.answers[:1], 1)
    ]
    return Leftovers(
        next((row.cells[0].count for row in total.rows if row.line.key in rest), 0),
        quoter.among(map(sheet.describe, commonest), 0 if is_list else LISTED),
        quoter.written(
            [one for one in names.rare[:RARE_NAMES] if is_list or quoter.allows(one[0])]
        ),
        proposals,
        *copies.tally(sheet),
        copied,
    )
