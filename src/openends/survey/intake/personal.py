"""Columns that say who a respondent is, where they were, or which device they used."""

from __future__ import annotations

import re
from statistics import fmean, median

from openends.formats.headings import words_of
from openends.survey.intake.exports import Export
from openends.survey.intake.samples import ASKS_FOR_TEXT, count_words, is_proper_name, sample
from openends.text.masking import PATTERNS

_TOPICS = (
    r"e ?mail|mail|(?:tele)?phone|mobile|cell|fax|contact|city|town|employer|company|"
    r"organi[sz]ation|job title|device|gerät|appareil|dispositivo|firma|empresa|soci[eé]t[eé]|"
    r"azienda|会社名|公司|公司名称"
)
"""These also head opinions, ticks and groups."""
_DETAILS = (
    r"(?:first|last|full|given|family|middle|nick|user|sur|vor|nach)? ?names?|"
    r"phonenumber|tel|zip(?: ?code)?|post(?:al)? ?code|"
    r"ip|ipaddr|ipaddress|lat|lon|lng|gps|dob|date of birth|birth ?date|"
    r"geburtsdatum|date de naissance|fecha de nacimiento|plz|postleitzahl|c[oó]d(?:e|igo) postal|"
    r"birthday|signature|password|"
    r"nombre|apellidos?|correo|tel[eé]fono?|nom|pr[eé]nom|courriel|t[eé]l[eé]phone|"
    r"naam|voornaam|achternaam|nome|cognome|姓名|名字|氏名|电话|手机|邮箱|"
    r"address|street|adresse|anschrift|stra(?:ss|ß)e|direcci[oó]n|adres|indirizzo|endere[cç]o|"
    r"郵便番号|邮编|生年月日|出生日期|端末id|设备id|kod pocztowy|data urodzenia|geboortedatum|"
    rf"data di nascita|data de nascimento|地址|住所|{_TOPICS}"
)
_OWNERS = (
    r"your|my|the|recipient|respondent|customer|client|participant|patient|student|employee|staff|"
    r"agent|manager|teacher|child|parent|home|work|postal|mailing|billing|shipping|s|and|or|of|"
    r"location|enumerator|interviewer|household|head|"
    r"number|no|line|details|info|information|optional|complet|completo|\d+|q\d+"
)
FIELD = re.compile(rf"(?:(?:{_OWNERS}) )*(?:{_DETAILS})(?: (?:{_DETAILS}|{_OWNERS}))*")
REQUEST = re.compile(
    r"\b(?:what is|what s|what are|enter|leave|provide|give us|tell us|type|write|state|"
    r"cu[aá]l es|quel est|quelle est|wie ist|wie lautet|wat is|qual [eéè]) "
    r"(?:your|tu|su|el|votre|ihre?|deine?|uw|je|o seu|il tuo) (?:home |work )?"
    rf"(?:{_DETAILS})(?: (?:{_DETAILS}|{_OWNERS}))*(?:$| (?:if|so|to|for|in|here|below|please)\b)"
    r"|^whom? (?:\w+ ){1,3}contact$"
)
TRACE = re.compile(
    r"(?:.* )?(?:latitude|longitude|altitude|geo ?(?:point|trace|shape|location)|coordinates|"
    r"(?:gps|location|geopoint) (?:precision|accuracy|lat|long?|lng|alt)|imei|imsi|mac address|"
    r"(?:device|subscriber|sim|network|advertising|cookie) ?(?:id|serial)|submitted by|"
    r"submitter ?(?:id|name))"
)
"""What a survey app records by itself."""
MEMBER = re.compile(
    r"(?:\w+ )?(?:member(?:ship)?|account|card|passport|policy|insurance|security|nhs|patient)"
    r" (?:no|nr|number|id)|ssn"
)
CONTACT_VALUE = re.compile(
    r"(?i:^mozilla/.*|^(?:\d+\.){3}\d+$|^collect:\w+$|^(?:[\da-f]{2}-){5}[\da-f]{2}$|"
    r"^(?:\+|\(|0(?!\d[./-]\d\d[./-]\d{4}|[.,]))(?:[ ./()-]{0,2}\d){9,14}$|"
    r"^(?:point ?\()?-?\d{1,3}\.\d{3,}[ ,;]+-?\d{1,3}\.\d{3,}[-\d. )]*$|^(?:\d{3}[ .-]){2}\d{4}$|"
    r"^\d+\w?,? (?:[\w.]+ ){1,3}(?:st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|blvd)\b.*)|"
    + "|".join(PATTERNS[kind] for kind in ("email", "link", "address"))
)
"""What is masked in answers, and forms that are sure only where they fill a cell."""


def is_personal(export: Export, column: str) -> bool:
    """Whether a column says who the respondent is, by its header or by its cells.

    Under "Company" or "Email", sentences are opinions, and a few common values are groups.
    """
    cells = sample(export.table, [column], 200)
    if cells and fmean(map(_is_contact, set(cells))) > 0.5:
        return True
    if _is_half_a_position(export, column, cells):
        return True
    is_prose = bool(cells) and fmean(map(_is_sentence, cells)) > 0.3
    is_closed = 0 < len(set(cells)) <= min(len(cells) / 8, 30)
    for header in (column, export.questions[column]):
        field = words_of(re.split(r" - |: |\[|/(?=\w+$)", re.sub(r"\(.*?\)", "", header))[-1])
        named = FIELD.fullmatch(field[:80]) or REQUEST.search(words_of(header))
        is_sure = named and re.search(
            rf"\b(?:{_DETAILS})\b", re.sub(rf"\b(?:{_TOPICS})\b", "", named[0])
        )
        if is_sure or (named and not (is_prose or is_closed)):
            return True
        if (TRACE.fullmatch(field[-80:]) or MEMBER.fullmatch(field)) and not is_prose:
            return True
    return _are_full_names(cells) and not ASKS_FOR_TEXT.search(field)


def _is_half_a_position(export: Export, column: str, cells: list[str]) -> bool:
    """Two neighbours hold degrees to four places, and one lies far from weights and scores."""

    def degrees(cells: list[str]) -> list[float]:
        exact = {cell for cell in cells if re.fullmatch(r"-?1?\d?\d[.,]\d{4,}", cell)}
        return [abs(float(c.replace(",", "."))) for c in exact if len(exact) > 0.7 * len(cells)]

    if not (own := degrees(cells)):
        return False
    names = list(export.table)
    place = names.index(column)
    beside = names[max(place - 1, 0) : place] + names[place + 1 : place + 2]
    others = [found for name in beside if (found := degrees(sample(export.table, [name], 200)))]
    return len(others) == 1 and max(median(own), median(others[0])) > 10


def _is_contact(cell: str) -> bool:
    """Whether little is left of a cell without its addresses, links and positions."""
    rest = CONTACT_VALUE.sub("", cell)
    return rest != cell and count_words(rest) <= 4


def _is_sentence(cell: str) -> bool:
    return count_words(cell) > (2 if cell.endswith((".", "!", "?")) else 5) and not cell.istitle()


def _are_full_names(cells: list[str]) -> bool:
    """People's names seldom come twice, as brands do, nor do their halves stand alone."""
    alone = set(cells)
    parts = [
        part.strip()
        for cell in cells
        for part in ([cell] if _is_turned(cell, alone) else re.split(r"[,;&\n]| and ", cell))
    ]
    names = {part for part in parts if " " in part and is_proper_name(part)}
    return len(names) > max(4, len(parts) / 2)


def _is_turned(cell: str, alone: set[str]) -> bool:
    """Whether a cell is such as "Smith, Ann", and no list of two."""
    halves = cell.split(", ")
    return len(halves) == 2 and " " not in halves[0] and alone.isdisjoint(halves)
