"""Codebooks as analysts keep them: a sheet, one label a line, or a REFI-QDA file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from openends.coding.codebook import ROLES, Code, Codebook, label_key
from openends.formats import limits
from openends.formats.cells import first_bytes, read_grid
from openends.formats.headings import listed, tidy, words_of
from openends.formats.writing import as_typed
from openends.survey.intake.codebook_layout import NET_LINE, WHOLE_NUMBER, find_columns, untitled
from openends.survey.intake.qdc import qdc_entries

Entry = dict[str, Any]
"""A code's fields as far as the file gives them, and the question that it belongs to."""

LISTS = ("keywords", "aliases", "always", "never")
LIST_MARK = re.compile(r"[-*•] +|(?P<number>\d{1,9})(?:[.):]| [-=]) +")


def read_codebook(
    path: str | PathLike[str],
    question: str | None = None,
    encoding: str | None = None,
    like: Codebook | None = None,
    notes: list[str] | None = None,
) -> Codebook:
    """Read a codebook. Only labels are needed.

    `question` chooses among the codebooks of a file that has several. A code without a number
    takes the one that its label has in `like`, or else one that `like` has never used. Roles and
    lists of words that the file has no column for stay as in `like`. Columns that are not
    understood are named in `notes`.
    """
    path = Path(path)
    is_xml = b"<CodeBook" in first_bytes(path) or path.suffix.lower() == ".qdc"
    limits.check(path, "bytes in a codebook", path.stat().st_size)
    entries = list(qdc_entries(path) if is_xml else _sheet_entries(path, encoding, notes))
    entries = _of_question(path, entries, question)
    if not entries:
        raise ValueError(f"{path.name} holds no codes. Write one label a line.")
    limits.check(path, "codes", len(entries))
    try:
        return _numbered(_told_apart(entries), like or Codebook())
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error


def _sheet_entries(path: Path, encoding: str | None, notes: list[str] | None) -> Iterator[Entry]:
    rows = untitled(read_grid(path, encoding, prefer=r"code ?(?:book|frame|list)|codes$"))
    columns = [cells for cells in zip(*rows, strict=True) if "".join(cells).strip()]
    rows = [[as_typed(cell).strip() for cell in row] for row in zip(*columns, strict=True)]
    if not rows:
        return
    start, fields, examples, unknown = find_columns(path, rows)
    note = f"These columns of {path.name} were not understood, and not used: {listed(unknown)}."
    if unknown and notes is not None and note not in notes:
        notes.append(note)
    net, has_headings = "", _has_headings(rows[start:], fields)
    for row in rows[start:]:
        if (start and row == rows[start - 1]) or re.fullmatch(r"[-=_*]+|```\w*", "".join(row)):
            continue
        entry: Entry = {name: row[position] for name, position in fields.items()}
        label, number = tidy(entry["label"]), entry.get("number", "")
        if has_headings and not WHOLE_NUMBER.fullmatch(number):
            label, number = label or tidy(number), ""
        if (heading := NET_LINE.fullmatch(label)) and "net" not in fields:
            net = heading[heading.lastindex or 0]
        elif has_headings and not number:
            net = label
        elif not label and not number:
            net = tidy(entry.get("net", ""))
        else:
            if "number" not in fields and (mark := LIST_MARK.match(label)):
                label, number = label[mark.end() :], mark["number"] or ""
            phrases = (
                _split(row[n], r"[|\n;]") if is_plural else [row[n]]
                for n, is_plural in examples.items()
            )
            yield entry | {
                "number": _number(path, number),
                "label": label,
                "net": tidy(entry.get("net", "")) or net,
                "role": _role(path, entry.get("role", "")),
                **{name: _items(entry[name]) for name in LISTS if name in entry},
                "examples": tuple(phrase for some in phrases for phrase in some if phrase),
            }


def _role(path: Path, cell: str) -> str:
    role = words_of(re.sub("['’]", "", cell)).replace(" ", "_")
    if role not in ("", *ROLES):
        raise ValueError(f"{path.name}: {cell!r} is no role. Write one of {listed(ROLES)}.")
    return role


def _items(cell: str) -> tuple[str, ...]:
    """Commas part the items only where nothing surer does."""
    return _split(cell, r"[|\n]" if "|" in cell else r"[\n;]" if ";" in cell else r"[\n,]")


def _has_headings(rows: list[list[str]], fields: dict[str, int]) -> bool:
    """Whether the lines without a number, the first among them, each head numbered lines."""
    if "net" in fields or "number" not in fields:
        return False
    lines = "".join("c" if WHOLE_NUMBER.fullmatch(row[fields["number"]]) else "h" for row in rows)
    return bool(re.fullmatch("(?:hc+){2,}", lines))


def _number(path: Path, cell: str) -> int | None:
    if match := WHOLE_NUMBER.fullmatch(cell):
        return int(match[1])
    if cell:
        raise ValueError(
            f"{path.name}: {cell!r} is not a whole number. Correct or empty that cell."
        )
    return None


def _split(cell: str, separators: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(separators, cell))))


def _of_question(path: Path, entries: list[Entry], question: str | None) -> list[Entry]:
    """One question's codes. A line that names no question belongs with the line above."""
    books: dict[str, list[Entry]] = {}
    owner = next((entry["question"] for entry in entries if entry.get("question")), "")
    for entry in entries:
        owner = entry.pop("question", "") or owner
        books.setdefault(owner, []).append(entry)
    for name, book in books.items():
        if question is not None and label_key(name) == label_key(question):
            return book
    if len({tuple(entry["label"] for entry in book) for book in books.values()}) > 1:
        advice = f"but not for {question!r}. Add its codes" if question else "so name one"
        raise ValueError(f"{path.name} has codebooks for {listed(books)}, {advice}.")
    return next(iter(books.values()), [])


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """A label that stands in several nets, such as "Other", takes its net's name too."""
    uses = Counter(label_key(entry["label"]) for entry in entries)
    return [
        entry | {"label": f"{entry['net']}: {entry['label']}"}
        if entry["net"] and entry["label"] and uses[label_key(entry["label"])] > 1
        else entry
        for entry in entries
    ]


def _numbered(entries: list[Entry], like: Codebook) -> Codebook:
    given = {entry["number"] for entry in entries} - {None}
    known = {label_key(code.label): code.number for code in like if code.number not in given}
    fresh = count(max([like.next_number, *(number + 1 for number in given)]))
    nets, before = dict[str, str](), {code.number: code for code in like}
    for entry in entries:
        entry["net"] = nets.setdefault(label_key(entry["net"]), entry["net"])
        if entry["number"] is None:
            key = label_key(entry["label"])
            entry["number"] = known[key] if key in known else next(fresh)
        if old := before.get(entry["number"]):
            entry["role"] = entry.get("role") or old.role
            entry |= {name: getattr(old, name) for name in LISTS if name not in entry}
    return Codebook(tuple(Code(**entry) for entry in entries))
