"""Which rows of a sheet are respondents, and which are titles, headers or footers.

A respondent's cells are like those above and below them. Other rows have words where a column
has numbers, or leave its IDs out.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from openends.formats.headings import words_of

Row = Sequence[str]

MOST_TITLES = 20
TITLE = re.compile(
    r"(?i)\b(?:surveys?|export(?:ed)?|results|report|wave|questionnaire|code ?(?:book|frame|list)|"
    r"umfrage|befragung|enqu[eê]te|encuesta|(?:19|20)\d\d)\b"
)
HEADING = re.compile(
    r"(?:\w+ )?(?:id|no|nr|date|timestamp|name|comments?|answers?|responses?|feedback|verbatims?)"
)
ASKED = re.compile(
    r"(?i)(?:Q\d+\W+)?(?:(?:what|how) (?:should|could|can) we|(?:is there )?any(?:thing)? (?:else|"
    r"other|comments)|(?:what|which|how) (?:\w+ ){1,3}you (?:like|think|use|change|rate)).*\?$"
)
"""Questions that a survey asks, and a respondent would not."""
TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|average|mean|count|n ?=)[\d\W]*")
NOTE = re.compile(r"(?i)(?:source|base|quelle|fuente|filters?) ?:|(?:exported|generated) .*\d")


def shape(cell: str) -> str:
    """One of "number", which takes in dates and times, "serial", such as R017, and "text"."""
    if not re.search(r"\d", cell):
        return "text"
    if re.fullmatch(r"(?:[\d\W]|(?<=\d)[TZe]|[AP]M|UTC|GMT)+", cell):
        return "number"
    return "serial" if re.fullmatch(r"[\w:-]+", cell, re.ASCII) else "text"


def likeness(row: Row, others: Sequence[Row]) -> tuple[bool, int]:
    """Whether a row is like the others, and how many of its cells stand out in their columns."""
    others = [other for other in others if other != row]
    verdicts = [
        _fits(cell, [other[n] for other in others if other[n]])
        for n, cell in enumerate(row)
        if cell
    ]
    misfits = verdicts.count(False)
    return 4 * verdicts.count(True) > misfits, misfits


def _fits(cell: str, column: list[str]) -> bool | None:
    """None where the column shows nothing: it is free text, or a tick that repeats its header."""
    values = Counter(column)
    if cell in values:
        return True if values[cell] < 0.8 * len(column) else None
    if not values:
        return None
    usual, times = Counter(map(shape, column)).most_common(1)[0]
    if usual != "text" and times >= 0.75 * len(column):
        is_as_long = usual == "number" or len(cell) + 1 >= min(map(len, values))
        return (
            shape(cell) == usual
            and is_as_long
            and (usual == "number" or _is_of_series(cell, column))
        )
    is_closed = len(column) >= 8 and 1 < len(values) <= len(column) / 4
    return False if is_closed else None


def _is_of_series(cell: str, column: list[str]) -> bool:
    """`R7` is one of R8, R9 and R10, but `Q1` is not."""
    stems = {re.sub(r"\d+", "", other) for other in column}
    return len(stems) > 2 or re.sub(r"\d+", "", cell) in stems


def count_titles(rows: Sequence[Row], gaps: Sequence[bool]) -> int:
    """How many of the filled `rows` stand above the header. `gaps` follow empty rows."""
    used = [n for n, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    rows = [[row[n] for n in used] for row in rows]
    if len(used) == 1:
        return _over_one_column([row[0] for row in rows], gaps)
    top = next((n for n, row in enumerate(rows[:MOST_TITLES]) if not _is_narrow(row)), 0)
    if next(filter(None, rows[top])).isdigit() and not any(map(_signs, rows[: top + 1])):
        return top if likeness(rows[top], rows[top + 1 :])[1] else 0
    for n in range(top + 1, min(len(rows) - 1, MOST_TITLES)):
        fits, misfits = likeness(rows[n], rows[n + 1 :])
        is_pair = _width(rows[n]) <= 2 and _width(rows[top]) < len(used)  # As in "Rows: 400".
        if (fits and not is_pair) or completes(rows[top], rows[n], rows[n + 1 :]):
            break
        if not fits and _outranks(rows[n], rows[top], misfits, gaps[n]):
            top = n
        elif not is_pair:
            break
    return top


def _width(row: Row) -> int:
    return sum(map(bool, row))


def _is_narrow(row: Row) -> bool:
    """Titles and notes stop in the left half of the table, or hold a single cell or figure."""
    is_entry = _width(row) == 2 and row[0].endswith(":") and shape(row[1]) == "number"
    return is_entry or not any(row[len(row) // 2 :]) or (_width(row) == 1 and len(row) > 2)


def _signs(row: Row) -> int:
    """How many cells read as a column's name or a question."""
    return sum(
        cell == "#" or cell.endswith(("?", "？")) or bool(HEADING.fullmatch(words_of(cell[:100])))
        for cell in row
    )


def _outranks(row: Row, above: Row, misfits: int, is_apart: bool) -> bool:
    """Whether a row that is no respondent's makes a better header than the one above."""
    reads_better = _signs(row) > _signs(above)
    if _width(row) > _width(above):
        return bool(misfits) or reads_better or is_apart
    if _width(row) < _width(above) or is_wording(above, row, misfits):
        return False
    is_title = (
        is_apart or len(set(filter(None, above))) < _width(above) or any(map(TITLE.search, above))
    )
    if is_title:
        return not _signs(above) and (bool(misfits) or reads_better)
    return not _signs(above) and misfits > 1 and reads_better and "serial" not in map(shape, above)


def completes(names: Row, parts: Row, body: Sequence[Row]) -> bool:
    """Whether a second row names what the first leaves unnamed, and leaves the IDs to it."""
    unnamed = [n for n, name in enumerate(names) if not name and any(row[n] for row in body)]
    has_ids = bool(body and names[0]) and all(row[0] for row in body) and parts[0] in ("", names[0])
    return has_ids and sum(bool(parts[n]) for n in unnamed) > 0.8 * len(unnamed)


def is_wording(names: Row, row: Row, misfits: int) -> bool:
    """Whether a row spells out short names, and has words where respondents have none."""
    if not misfits or not all(row[n] for n, name in enumerate(names) if name):
        return False
    is_terse = sum(" " in name for name in names) <= len(names) / 5 and "?" not in "".join(names)
    is_spelled = sum(" " in cell or cell == name for cell, name in zip(row, names, strict=True))
    return (
        is_terse
        and len(set(names)) > len(names) / 2
        and is_spelled > len(names) / 2
        and _signs(row) > 0
    )


def _over_one_column(lines: list[str], gaps: Sequence[bool]) -> int:
    """A respondent may ask a question too, so a title must read as one, or stand apart."""
    if len(lines) < 3 or " " not in lines[0] or lines[0].endswith(("?", "？")):
        return 0
    is_title = bool(TITLE.search(lines[0]))
    for n, line in enumerate(lines[1 : min(len(lines) - 1, 5)], 1):
        is_heading = _signs([line]) or (is_title and gaps[n] and " " not in line)
        if (n == 1 or gaps[n]) and (ASKED.match(line) or (is_title and is_heading)):
            return n
    return 0


def are_footers(rows: Sequence[Row], body: Sequence[Row], is_apart: bool) -> bool:
    """Whether the last rows are sums or notes. `body` holds rows that are respondents."""
    if len(rows[0]) == 1:
        return is_apart and all(TOTAL.fullmatch(cell) or NOTE.match(cell) for (cell,) in rows)
    are_sums = TOTAL.fullmatch(" ".join(filter(None, rows[0]))) and all(row[0] for row in body)
    return all((are_sums and not row[0]) or _is_footer(row, body, is_apart) for row in rows[::-1])


def _is_footer(row: Row, body: Sequence[Row], is_apart: bool) -> bool:
    filled = [cell for cell in row if cell]
    if TOTAL.fullmatch(" ".join(filled)):
        return True
    firsts = [other[0] for other in body]
    if len(body) < 3 or not all(firsts):
        return False
    is_serial = len(set(firsts)) > 0.9 * len(body) and "text" not in map(shape, firsts)
    has_answers = any(
        shape(cell) == "text" or any(cell == other[n] for other in body)
        for n, cell in enumerate(row)
        if n and cell
    )
    if is_serial and shape(row[0]) == "text":
        return not has_answers or (len(filled) < len(row) and (is_apart or row[0].endswith(":")))
    is_note = is_apart or ":" in row[0] or row[0].count(" ") > 3
    return len(filled) == 1 and is_note and bool(row[0]) and _fits(row[0], firsts) is False
