"""What a column holds: typed answers, choices, numbers, or details of the respondent."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from openends.survey.intake.exports import Export

_DETAILS = (
    r"(?:first|last|full|given|family|middle|nick|user|sur|vor|nach)? ?names?|e ?mail|mail|"
    r"(?:tele)?phone|tel|mobile|cell|fax|address|street|city|town|zip|post(?:al)? ?code|ip|ipaddr|"
    r"ipaddress|latitude|longitude|lat|lon|lng|gps|dob|date of birth|birth ?date|"
    r"geburtsdatum|date de naissance|fecha de nacimiento|plz|postleitzahl|c[oó]d(?:e|igo) postal|"
    r"contact|employer|company|organi[sz]ation|job title|birthday|signature|password|"
    r"nombre|apellidos?|correo|tel[eé]fono?|direcci[oó]n|nom|pr[eé]nom|courriel|t[eé]l[eé]phone|"
    r"adresse|anschrift|stra(?:ss|ß)e|naam|voornaam|achternaam|adres|nome|cognome|indirizzo|"
    r"endere[cç]o|姓名|名字|氏名|电话|手机|邮箱|地址|住所"
)
_OWNERS = (
    r"your|my|the|recipient|respondent|customer|client|participant|patient|student|employee|staff|"
    r"agent|manager|teacher|child|parent|home|work|postal|mailing|billing|shipping|s|and|or|of|"
    r"location|"
    r"number|no|line|details|info|information|optional|complet|completo|\d+|q\d+"
)
PERSONAL_FIELD = re.compile(rf"(?:(?:{_OWNERS}) )*(?:{_DETAILS})(?: (?:{_DETAILS}|{_OWNERS}))*")
PERSONAL_QUESTION = re.compile(
    r"\b(?:what is|what s|what are|enter|leave|provide|give us|tell us|type|write|state|"
    r"cu[aá]l es|quel est|quelle est|wie ist|wie lautet|wat is|qual [eéè]) "
    rf"(?:your|tu|su|el|votre|ihre?|deine?|uw|je|o seu|il tuo) (?:home |work )?(?:{_DETAILS})\b"
    r"(?! (?:doing|like|experience|culture))"
)
BOOKKEEPING = re.compile(
    r".*\b(?:id|uuid|guid|token|url|user agent|referr?er|timestamp)|"
    r"browser|device|status|codes?|labels?|tags?|topics?|themes?|nets?|question|.* topics|"
    r"country|region|state|county|location|gender|sex|language|department|store|branch|product"
)
ASKS_FOR_TEXT = re.compile(
    r"\b(?:comments?|feedback|verbatims?|answers?|responses?|text|open|reviews?|suggestions?|"
    r"remarks?|why|explain|kommentare?|antwort|anmerkungen|warum|commentaires?|r[eé]ponse|"
    r"pourquoi|comentarios?|respuesta|por qu[eé]|opmerkingen|antwoord|waarom)\b|意见|建议|评论"
)
ASKS_TO_CHOOSE = re.compile(r"\b(?:all that apply|select|choose|tick|selected choice)\b")
CONTACT_VALUE = re.compile(
    r"\S+@\S+\.\w+|(?:https?://|www\.)\S+|^mozilla/.*|"
    r"^(?:\d+\.){3}\d+$|^(?:[\da-f]*:){3}[\da-f:]+$|"
    r"^(?:\+|\(|0(?!\d[./-]\d\d[./-]\d{4}|[.,]))(?:[ ./()-]{0,2}\d){9,14}$|"
    r"^\d{3}[ .-]\d{3}[ .-]\d{4}$|"
    r"^\d+\w?,? (?:[\w.]+ ){1,3}(?:st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|blvd)\b.*",
    re.IGNORECASE,
)
DATE = re.compile(r"\d:\d\d|\b(?:19|20)\d\d\b")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
ID_NAMES = (
    r"(?:response|respondent|resp|submission|antwort) ?id",
    r"id|uuid",
    r"(?:participant|case|record|interview|entry|subject|row|review|ticket|comment|answer|user|"
    r"customer) ?(?:id|no|nr|number)|respondent(?: no| number)?|record|serial|case|nr|no|pid|rid",
)


def words_of(name: str) -> str:
    """`RecipientFirstName` and `recipient_first_name` as the same lower-case words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name))).lower()


def is_personal(export: Export, column: str) -> bool:
    """Whether a column says who the respondent is, by its header or by its cells."""
    for header in (column, export.questions[column]):
        field = words_of(re.split(r" - |: |\[", re.sub(r"\(.*?\)", "", header))[-1])
        if PERSONAL_FIELD.fullmatch(field[:80]) or PERSONAL_QUESTION.search(words_of(header)):
            return True
    cells = sample(export.table, [column], 200)
    if not cells or fmean(map(_is_contact, cells)) > 0.5:
        return bool(cells)
    full_names = {cell for cell in cells if " " in cell and _is_proper_name(cell)}
    return len(full_names) > max(4, len(cells) / 2) and not ASKS_FOR_TEXT.search(field)


def sample(table: pd.DataFrame, columns: Sequence[str], size: int = 1000) -> list[str]:
    """The starts of up to `size` filled cells, spread evenly over the rows."""
    cells = []
    for name in columns:
        rows = np.flatnonzero(table[name] != "")
        chosen = rows[:: max(1, -(-len(rows) * len(columns) // size))]
        cells += [cell[:400].strip() for cell in table[name].iloc[chosen].tolist()]
    return [cell for cell in cells if cell]


def is_open(export: Export, columns: Sequence[str], last_resort: bool = False) -> bool:
    """Whether people typed these columns in their own words.

    Choices repeat, alone or in lists, while typed answers keep bringing something new. As a
    `last_resort`, repetitive text counts too, if it is long or its header asks for text.
    """
    headers = [words_of(text) for text in (columns[0], export.questions[columns[0]])]
    if columns[0] in export.closed or any(
        BOOKKEEPING.fullmatch(header) for header in headers if len(header.split()) <= 3
    ):
        return False
    cells = sample(export.table, columns)
    wordy = set(filter(_is_wordy, set(cells)))
    texts = [cell for cell in cells if cell in wordy]
    if len(texts) <= 0.3 * len(cells):
        return False
    marked = columns[0] in export.typed
    if len(texts) > 50 * len(set(texts)) and not (marked or last_resort):
        return False
    if is_personal(export, columns[0]):
        return False
    asked = any(map(ASKS_FOR_TEXT.search, headers))
    length, novelty = fmean(map(_count_words, texts)), _novelty(texts)
    if fmean(map(_is_proper_name, texts)) > 0.8 and not (asked or (marked and len(texts) < 5)):
        return False
    if marked:
        return True
    choice = any(map(ASKS_TO_CHOOSE.search, headers))
    if last_resort:
        return not choice and (asked or (length >= 3 and not 2 <= len(set(texts)) <= 7))
    if len(texts) < 30:
        is_rare = len(texts) < 0.25 * len(export.table)
        if asked and not choice:
            return novelty >= (0.9 if is_rare else 0.5) and length >= 1.5
        return (
            not choice and novelty >= 0.75 and length >= 2.5 and not (is_rare and len(texts) < 10)
        )
    is_handle = length < 1.1 and novelty > 0.95
    return novelty >= (0.5 if choice else 0.1 if asked and length >= 3 else 0.2) and not is_handle


def _is_contact(cell: str) -> bool:
    """Whether little is left of a cell without its addresses and links."""
    rest = CONTACT_VALUE.sub("", cell)
    return rest != cell and _count_words(rest) <= 4


def _is_wordy(cell: str) -> bool:
    """Numbers, dates, serial numbers and JSON are not."""
    letters, digits = sum(map(str.isalpha, cell)), sum(map(str.isdigit, cell))
    is_serial = digits > 0 and cell.isascii() and " " not in cell
    is_serial |= cell.startswith(('{"', '["', "[{"))
    return letters > digits and not is_serial and not (letters < 18 and DATE.search(cell))


def _is_proper_name(cell: str) -> bool:
    """Up to four words that start with capitals, but for particles such as `van` and `de`."""
    words = cell.replace(",", " ").split() or [""]
    return (
        len(words) <= 4
        and not cell.isupper()
        and words[0][:1].isupper()
        and words[-1][:1].isupper()
    )


def _count_words(cell: str) -> float:
    """Scripts without spaces have about a word in two characters."""
    unspaced = 0 if cell.isascii() else len(UNSPACED.findall(cell))
    return max(len(cell.split()), unspaced / 2)


def _novelty(cells: list[str]) -> float:
    """The share of cells with a part that no other has: the chance that the next one is new.

    One reply that is very common, such as "no", says nothing about the others, so where those
    are many and long it is left out.
    """
    parts = [{part.strip() for part in re.split(r"[,;|\n]", cell.casefold())} for cell in cells]
    counts = Counter(part for cell in parts for part in cell)
    new = [cell for cell, own in zip(cells, parts, strict=True) if any(counts[p] == 1 for p in own)]
    longer = sum(_count_words(cell) > 2 for cell in cells)
    new_longer = sum(_count_words(cell) > 2 for cell in new)
    if new_longer >= max(10, 0.8 * longer) and new_longer > 0.6 * len(new):
        return new_longer / longer
    return len(new) / len(cells)


def id_column(export: Export) -> str | None:
    """The column that the survey tool or the analyst named as the respondent's ID, if any."""
    for pattern in ID_NAMES:
        for name, text in export.questions.items():
            if any(re.fullmatch(pattern, words_of(header)) for header in (name, text)):
                cells = export.table[name]
                if cells.nunique() > len(cells) / 2 and not cells.str.contains("@").any():
                    return name
    return None


def closed_columns(export: Export, most: int = 30) -> list[str]:
    """The columns with few values, which can head a table."""
    return [
        name
        for name, cells in export.table.items()
        if 2 <= cells[cells != ""].nunique() <= min(most, (cells != "").sum() / 2)
        and not is_personal(export, name)
    ]


def weight_columns(export: Export) -> list[str]:
    """The columns whose names suggest weights. None is used unless the analyst says so."""
    pattern = re.compile(r"weight|\bwg?t\b|gewicht|poids|ponder|\bpeso\b")
    return [name for name in export.table if len(name) < 30 and pattern.search(words_of(name))]
