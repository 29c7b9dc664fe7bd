"""Codebooks as analysts keep them: a sheet, one label a line, or a REFI-QDA file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from openends.coding.codebook import ROLES, Code, Codebook, label_key
from openends.formats import limits
from openends.formats.cells import first_bytes, read_grid
from openends.formats.gathering import Grid
from openends.formats.headings import listed, tidy, words_of
from openends.formats.writing import as_typed
from openends.survey.intake.layout import TITLE
from openends.survey.intake.qdc import qdc_entries

Entry = dict[str, Any]
"""A code's fields as far as the file gives them, and the question that it belongs to."""

HEADINGS = {
    "number": (r"(?:code )?(?:number|num|no|nr|id|value)|nummer|n[uú]m[eé]ro", r"codes?"),
    "label": (
        r"(?:code |value )?(?:labels?|name)|bezeichnung|etiqueta|libell[eé]",
        r"sub ?(?:code|theme|topic|category)",
        r"codes?|c[oó]digo|tags?",
        r"themes?|topics?|thema|th[eè]me|tema",
        r"categor(?:y|ies)|kategorie|cat[eé]gor[ií][ea]",
        r"(?:code )?(?:description|text)",
    ),
    "net": (
        r"nets?(?: name| label)?|(?:code )?group|parent(?: code)?|gruppe|groupe|grupo",
        r"categor(?:y|ies)|kategorie|themes?|topics?|codes?",
    ),
    "description": (
        r"(?:code )?(?:description|definition)s?|beschreibung|descripci[oó]n|d[eé]finition",
        r"notes?|comments?|memo|meaning",
    ),
    "keywords": (r"key ?words?",),
    "question": (r"question|frage|pregunta",),
    "role": (r"role|rolle|r[oô]le?",),
    "aliases": (r"alias(?:es)?|synonyms?|spellings?|also known as|aka",),
    "always": (r"always(?: \w+){0,2}|(?:include|rule) (?:words|terms)",),
    "never": (r"never(?: \w+){0,2}|exclude (?:words|terms)",),
}
"""The headings of each field, the surest first. A column serves one field."""
LISTS = ("keywords", "aliases", "always", "never")
TALLIES = re.compile(r"(?:weighted )?(?:count|percent|share|n|base|respondents|frequency|total)|")
"""Columns of results, which a codebook may carry along."""
EXAMPLE = re.compile(r"(?:example|quote|beispiel|exemple|ejemplo)(?P<plural>.*[se]$)?.*")
NAMED_SO = re.compile(
    r"(?i)\bcode ?(?:book|frame|list|plan)|\bcodes (?:for|of)\b|\bcoding (?:frame|scheme)|"
    r"\b(?:survey|wave)\b.*\b(?:19|20)\d\d\b|^Q\d+\b.*\?$"
)
WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0*)?")
LIST_MARK = re.compile(r"[-*•] +|(?P<number>\d{1,9})(?:[.):]| [-=]) +")
NET_LINE = re.compile(r"NET[: ]+(.+)|(?i:net: *)(.+)|(.+?) *(?:\((?i:net)\)| NET)|#+ +(.+)")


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
    rows = _untitled(read_grid(path, encoding, prefer=r"code ?(?:book|frame|list)|codes$"))
    columns = [cells for cells in zip(*rows, strict=True) if "".join(cells).strip()]
    rows = [[as_typed(cell).strip() for cell in row] for row in zip(*columns, strict=True)]
    if not rows:
        return
    start, fields = _find_fields(path, rows)
    headings = [words_of(cell) for cell in rows[start - 1]] if start else []
    examples = {n: match for n, name in enumerate(headings) if (match := EXAMPLE.fullmatch(name))}
    known = {*fields.values(), *examples}
    unknown = [
        rows[start - 1][n]
        for n, name in enumerate(headings)
        if n not in known and not TALLIES.fullmatch(name) and any(row[n] for row in rows[start:])
    ]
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
                _split(row[n], r"[|\n;]") if match["plural"] else [row[n]]
                for n, match in examples.items()
            )
            yield entry | {
                "number": _number(path, number),
                "label": label,
                "net": tidy(entry.get("net", "")) or net,
                "role": _role(path, entry.get("role", "")),
                **{name: _items(entry[name]) for name in LISTS if name in entry},
                "examples": tuple(phrase for some in phrases for phrase in some if phrase),
            }


def _untitled(grid: Grid) -> list[list[str]]:
    """The filled rows, without a first line that is a title: one that says so, or stands apart."""
    rows = [grid.names, *grid.rows()] if grid.names else grid.rows()
    places = [n for n, row in enumerate(rows) if "".join(row).strip()]
    if len(places) > 2 and len(first := [c for c in rows[places[0]] if c.strip()]) == 1:
        gaps = [after - before > 1 for before, after in pairwise(places)]
        is_apart = gaps[0] and not any(gaps[1:]) and not NET_LINE.fullmatch(first[0])
        if is_apart or NAMED_SO.search(first[0]) or (gaps[0] and TITLE.search(first[0])):
            del places[0]
    return [rows[n] for n in places]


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


def _find_fields(path: Path, rows: list[list[str]]) -> tuple[int, dict[str, int]]:
    """The first row of codes, and the column of each field."""
    for start, row in enumerate(rows[:20], 1):
        fields = _named_fields(row, rows[start:])
        is_first = start == 1 or (start == 2 and len(row) == 1 and " " in rows[0][0])
        if "label" in fields and (is_first or len(fields) > 1 or label_key(row[0]) == "label"):
            return start, fields
    start = int(len(rows) > 2 and not rows[0][0].isdigit() and _are_numbers(rows[1:], 0))
    order = ["number"] * (len(rows[0]) > 1 and _are_numbers(rows[start:], 0)) + ["label"]
    if len(rows[0]) > len(order) + 1:
        raise ValueError(f"{path.name} has no column of labels. Head that column 'label'.")
    fields = dict(zip([*order, "description"], range(len(rows[0])), strict=False))
    return start * ("number" in fields), fields


def _named_fields(row: list[str], below: list[list[str]]) -> dict[str, int]:
    names = ["number" if cell == "#" else words_of(cell[:100]) for cell in row]
    fields: dict[str, int] = {}
    for field, patterns in HEADINGS.items():
        for position in (
            n for p in patterns for n, name in enumerate(names) if re.fullmatch(p, name)
        ):
            fits = names[position] == field or _are_numbers(below, position) == (field == "number")
            if fits and position not in fields.values():
                fields[field] = position
                break
    return fields


def _are_numbers(rows: list[list[str]], position: int) -> bool:
    cells = [row[position] for row in rows if row[position]]
    return sum(bool(WHOLE_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2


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
