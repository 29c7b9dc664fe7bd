"""A REFI-QDA project, which brings the coded passages into NVivo, MAXQDA and ATLAS.ti.

Each answer is a document, each respondent a case with the closed questions as its variables, and
each question a set. The XML is streamed, since it has several elements for every answer.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from openends import __version__, progress
from openends.files import atomic
from openends.survey.handover.contents import Contents
from openends.survey.handover.layouts import TONES, Coded
from openends.survey.handover.qdc import as_xml, code_guid, codes_element
from openends.survey.summary import title_of

NAMESPACE = "urn:QDA-XML:project:1.0"
USER, VARIABLE, CASE, SET, SOURCE, PASSAGE, CODING = range(7)
CODERS = "openends", "A person, in openends"


@dataclass(frozen=True)
class Document:
    """One box of one respondent."""

    row: int
    question: Coded
    box: str
    text: str
    passages: list[tuple[int, ...]]
    """Start, end, code and tone."""
    by_person: bool


def write_qdpx(contents: Contents, path: Path) -> None:
    if not contents.text:
        raise ValueError("A .qdpx file is made of the answers' text. For codes alone, write .qdc.")
    documents = [one for question in contents.questions for one in _documents(contents, question)]
    if not documents:
        raise ValueError("There are no answers to write.")
    project = _Project(contents, documents)
    with atomic(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        is_huge = len(documents) > 500_000  # Not every importer reads the form for large files.
        with archive.open("project.qde", "w", force_zip64=is_huge) as file:
            for part in project.xml():
                file.write(as_xml(part).encode())
        for n, document in enumerate(documents):
            if not n % 2000:
                progress.report("Writing the answers", n, len(documents))
            archive.writestr(f"sources/{project.guid(SOURCE, n)}.txt", document.text, ZIP_STORED)


def _documents(contents: Contents, question: Coded) -> Iterator[Document]:
    name = question.responses.question.name
    sheet, masked = contents.snapshot.find(name), contents.masked_answers(name)
    texts, coding = sheet.answers.texts.to_pylist(), sheet.coding
    mentions = coding.mentions[["start", "end", "code", "tone"]].tolist()
    bounds, confirmed = coding.bounds.tolist(), sheet.confirmed.tolist()
    boxes, speaking = sheet.answers.boxes, sheet.speaking(coding)
    for row, box in np.argwhere(boxes.T >= 0).tolist():
        text = texts[answer := boxes[box, row]]
        found = mentions[bounds[answer] : bounds[answer + 1]] if speaking[box, row] >= 0 else []
        if hidden := masked.get(text):
            text, found = hidden.text, [(*hidden.span(a, b), *rest) for a, b, *rest in found]
        passages = [(a, b, *rest) if a < b else (0, len(text), *rest) for a, b, *rest in found]
        # Programs count a line's end in different ways if it has two characters.
        text = as_xml(text).replace("\r\n", " \n").replace("\r", "\n")
        if text.strip():
            suffix = f" ({box + 1})" * (len(boxes) > 1)
            yield Document(
                row, question, question.short + suffix, text, passages, confirmed[answer]
            )


class _Project:
    def __init__(self, contents: Contents, documents: list[Document]) -> None:
        self.contents, self.documents = contents, documents
        self.title = title_of(contents.snapshot)
        digits = hashlib.sha256(repr([self.title, *contents.names]).encode()).hexdigest().upper()
        self._stem = f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8"
        ids, *keys = contents.keys
        self.variables = {key.name: key.values for key in keys} | contents.traits()
        labels = [key.values.tolist() for key in (ids, *keys) if not key.is_weight]
        self.cases = [" ".join(reversed(parts)) for parts in zip(*labels, strict=True)]

    def guid(self, kind: int, number: int) -> str:
        return f"{self._stem}{kind:03d}-{number:012d}"

    def xml(self) -> Iterator[str]:
        yield (
            f'<?xml version="1.0" encoding="utf-8"?>\n<Project xmlns="{NAMESPACE}" '
            f'name={quoteattr(self.title)} origin="openends {__version__}">\n<Users>'
        )
        for n, name in enumerate(CODERS):
            yield f'<User guid="{self.guid(USER, n)}" name="{name}"/>'
        books = {q.responses.question.name: q.codebook for q in self.contents.questions}
        codes = ElementTree.tostring(codes_element(books), "unicode")
        yield f"</Users>\n<CodeBook>{codes}</CodeBook>\n"
        for tag, parts in (
            ("Variables", self._variables()),
            ("Cases", self._cases()),
            ("Sources", self._sources()),
            ("Sets", self._sets()),
        ):
            if first := next(parts, ""):
                yield f"<{tag}>\n{first}"
                yield from parts
                yield f"</{tag}>\n"
        yield "</Project>\n"

    def _variables(self) -> Iterator[str]:
        for n, name in enumerate(self.variables):
            guid = self.guid(VARIABLE, n)
            yield f'<Variable guid="{guid}" name={quoteattr(name)} typeOfVariable="Text"/>\n'

    def _cases(self) -> Iterator[str]:
        references: dict[int, str] = {}
        for n, document in enumerate(self.documents):
            reference = f'<SourceRef targetGUID="{self.guid(SOURCE, n)}"/>'
            references[document.row] = references.get(document.row, "") + reference
        columns = []
        for n, cells in enumerate(self.variables.values()):
            start = (
                f'<VariableValue><VariableRef targetGUID="{self.guid(VARIABLE, n)}"/><TextValue>'
            )
            values = {v: f"{start}{escape(str(v))}</TextValue></VariableValue>" for v in set(cells)}
            columns.append(list(map((values | {"": ""}).__getitem__, cells.tolist())))
        for row in sorted(references):
            named = f'guid="{self.guid(CASE, row)}" name={quoteattr(self.cases[row])}'
            yield f"<Case {named}>{''.join(one[row] for one in columns)}{references[row]}</Case>\n"

    def _sources(self) -> Iterator[str]:
        count = 0
        for n, document in enumerate(self.documents):
            guid, name = self.guid(SOURCE, n), f"{self.cases[document.row]} {document.box}"
            user = f'creatingUser="{self.guid(USER, document.by_person)}"'
            parts = [
                f'<TextSource guid="{guid}" name={quoteattr(name)} '
                f'plainTextPath="internal://{guid}.txt">'
            ]
            for start, end, code, tone in document.passages:
                target = code_guid(document.question.responses.question.name, code)
                parts.append(
                    f'<PlainTextSelection guid="{self.guid(PASSAGE, count := count + 1)}" '
                    f'startPosition="{start}" endPosition="{end}" {user}>'
                    + f"<Description>{TONES[tone]}</Description>"
                    * bool(tone)
                    + f'<Coding guid="{self.guid(CODING, count)}" {user}>'
                    f'<CodeRef targetGUID="{target}"/></Coding></PlainTextSelection>'
                )
            yield "".join(parts) + "</TextSource>\n"

    def _sets(self) -> Iterator[str]:
        for place, question in enumerate(self.contents.questions):
            yield (
                f'<Set guid="{self.guid(SET, place)}" name={quoteattr(question.short)}>'
                f"<Description>{escape(question.text)}</Description>"
            )
            for n, document in enumerate(self.documents):
                if document.question is question:
                    yield f'<MemberSource targetGUID="{self.guid(SOURCE, n)}"/>'
            yield "</Set>\n"
