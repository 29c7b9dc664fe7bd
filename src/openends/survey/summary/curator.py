"""The analyst's say in what a client sees. It is kept among the study's preferences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from openends.survey.store.records import Answer, CodeName
from openends.survey.summary.building import findings_of, in_order, shown, summarize
from openends.survey.summary.census import Census
from openends.survey.summary.figures import figures_of
from openends.survey.summary.findings import edited
from openends.survey.summary.records import Finding, Summary
from openends.survey.tables.choices import Preferring
from openends.text.vocabulary import plain

LONGEST_FINDING = 600
FindingName = int | str
"""A finding's key, or its number from 1 in `Curator.findings`."""


class Curator:
    """`study.report`: chooses the findings, quotes, codes and questions of page, deck and workbook.

    None of this changes an answer's codes or is a step in the history.
    """

    def __init__(self, study: Preferring) -> None:
        self._now, self._prefer = study.snapshot, study.prefer

    def summary(self) -> Summary:
        """All that the client is told, as plain values."""
        return summarize(self._now())

    def findings(self) -> list[Finding]:
        """In the report's order, hidden ones included."""
        now = self._now()
        found = edited(now.preferences, "", [])
        for name in shown(now):
            found += findings_of(now, name, figures_of(Census(now, name)))
        return found

    def reword(self, finding: FindingName, text: str | None) -> None:
        """Put a finding in other words, which stand for as long as the facts behind them do.

        None brings back the sentence from the tables, or removes a finding of the analyst's own.
        """
        (found,) = self.find([finding])
        if found.made:
            self._put("reworded", found.key, text and [found.made, _sentence(text)])
        else:
            self._put("own_findings", found.key, text and [found.question, _sentence(text)])

    def add_finding(self, text: str, question: str | None = None) -> str:
        """Add a finding about a question, or else about the whole survey. Returns its key."""
        now = self._now()
        used = [*self._get("own_findings", {}), *self._get("hidden_findings", [])]
        key = next(key for n in range(len(used) + 1) if (key := f"own/{n}") not in used)
        about = now.question(question).name if question else ""
        self._put("own_findings", key, [about, _sentence(text)])
        return key

    def hide_findings(self, findings: Iterable[FindingName], hidden: bool = True) -> None:
        keys = [found.key for found in self.find(findings)]
        self._prefer(hidden_findings=_toggled(self._get("hidden_findings", []), keys, hidden))

    def order_findings(self, findings: Iterable[FindingName]) -> None:
        """Put these first, each within its question. With none, the usual order is back."""
        keys = [found.key for found in self.find(findings)]
        self._prefer(finding_order=_led_by(keys, self._get("finding_order", [])))

    def pin(self, question: str | None, answer: int, code: CodeName | None = None) -> None:
        """Always quote an answer, by its id, for one of its codes or else for each."""
        name, found = self._answer(question, answer)
        codebook = self._now().codebook(name)
        numbers = found.codes if code is None else [codebook.find(code).number]
        if not numbers or not set(numbers) <= set(found.codes):
            raise ValueError(f"Answer {answer} cannot be quoted for a code that it does not have.")
        pins = [[number, found.text] for number in numbers]
        self._put("vetoed", name, self._others("vetoed", name, found))
        self._put("pinned", name, _toggled(self._get("pinned", {}).get(name, []), pins, True))

    def veto(self, question: str | None, answer: int) -> None:
        """Never quote an answer, in any wave."""
        self.release(question, answer)
        name, found = self._answer(question, answer)
        self._put("vetoed", name, [*self._others("vetoed", name, found), found.text])

    def release(self, question: str | None, answer: int) -> None:
        """Take back a pin or a veto."""
        name, found = self._answer(question, answer)
        for kind in ("pinned", "vetoed"):
            self._put(kind, name, self._others(kind, name, found))

    def release_all(self, question: str | None = None) -> None:
        """Take back all of a question's pins and vetoes."""
        for kind in ("pinned", "vetoed"):
            self._put(kind, self._now().question(question).name, None)

    def hide_codes(
        self, question: str | None, codes: Iterable[CodeName], hidden: bool = True
    ) -> None:
        """A hidden code still counts in its net."""
        name, numbers = self._numbers(question, codes)
        parts, present = self._now().find(name).frame.parts, list[Any]()
        for one in self._get("hidden_codes", {}).get(name, ()):
            present += [one] if set(numbers).isdisjoint(parts(one)) else parts(one)
        self._put("hidden_codes", name, _toggled(present, numbers, hidden))

    def order_codes(self, question: str | None, codes: Iterable[CodeName]) -> None:
        """Put these first. With none, the largest come first again."""
        name, numbers = self._numbers(question, codes)
        self._put("code_order", name, _led_by(numbers, self._get("code_order", {}).get(name, [])))

    def hide_questions(self, questions: Iterable[str], hidden: bool = True) -> None:
        names = _toggled(self._get("hidden_questions", []), self._names(questions), hidden)
        if set(in_order(self._now())) <= set(names or ()):
            raise ValueError("A report needs a question. Leave at least one of them shown.")
        self._prefer(hidden_questions=names)

    def order_questions(self, questions: Iterable[str]) -> None:
        """Put these first. With none, the export's order is back."""
        names = self._names(questions)
        self._prefer(question_order=_led_by(names, self._get("question_order", [])))

    def _get(self, preference: str, default: Any) -> Any:
        return self._now().preferences.get(preference, default)

    def _put(self, preference: str, key: str, value: object) -> None:
        entries = self._get(preference, {}) | {key: value}
        self._prefer(**{preference: {k: v for k, v in entries.items() if v} or None})

    def find(self, names: Iterable[FindingName]) -> list[Finding]:
        found = self.findings()
        known: dict[object, Finding] = {one.key: one for one in found} | dict(enumerate(found, 1))
        try:
            return [known[name] for name in _several(names)]
        except KeyError as error:
            raise ValueError(f"There is no finding {error}. There are {len(found)}.") from None

    def _answer(self, question: str | None, id: int) -> tuple[str, Answer]:
        sheet = self._now().find(question)
        return sheet.info.name, sheet.describe(sheet.checked(id)[0])

    def _others(self, kind: str, question: str, answer: Answer) -> list[Any]:
        """The pins or vetoes of other answers."""
        entries = self._get(kind, {}).get(question, [])
        texts = [entry[1] for entry in entries] if kind == "pinned" else entries
        return [
            e for e, text in zip(entries, texts, strict=True) if plain(text) != plain(answer.text)
        ]

    def _numbers(self, question: str | None, codes: Iterable[CodeName]) -> tuple[str, list[int]]:
        sheet = self._now().find(question)
        return sheet.info.name, [sheet.codebook.find(code).number for code in _several(codes)]

    def _names(self, questions: Iterable[str]) -> list[str]:
        return [self._now().question(question).name for question in _several(questions)]


def _several(names: Any) -> Iterable[Any]:
    return [names] if isinstance(names, str | int) else names


def _sentence(text: str) -> str:
    if not 0 < len(text := " ".join(text.split())) <= LONGEST_FINDING:
        raise ValueError(f"A finding has from 1 to {LONGEST_FINDING} characters.")
    return text


def _toggled(present: Iterable[Any], some: Sequence[Any], wanted: bool) -> list[Any] | None:
    return [*(one for one in present if one not in some), *(some if wanted else ())] or None


def _led_by(first: Sequence[Any], before: Sequence[Any]) -> list[Any] | None:
    return list(dict.fromkeys([*first, *before])) if first else None
