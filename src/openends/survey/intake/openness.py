"""Whether people typed a column in their own words, and if not, what it holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from openends.formats.headings import words_of
from openends.survey.intake.exports import Export
from openends.survey.intake.personal import is_personal
from openends.survey.intake.samples import (
    ASKS_FOR_TEXT,
    count_words,
    is_proper_name,
    is_wordy,
    sample,
)
from openends.text import non_answer

NO_TEXT = "no text"
PERSONAL = "personal details"
RECORDS = "records about the response"
CHOICES = "choices from a list"
FEW = "too few answers to tell"
LABELS = "names that no question asks for"

BOOKKEEPING = re.compile(
    r".*\b(?:id|uuid|guid|token|url|instance name|user agent|referr?er|timestamp)|"
    r"browser|device|status|codes?|labels?|tags?|topics?|themes?|nets?|question|.* topics|"
    r"country|region|state|county|location|gender|sex|language|department|store|branch|product"
)
ASKS_TO_CHOOSE = re.compile(r"\b(?:all that apply|select|choose|tick|selected choice)\b")
ASKS_TO_RECALL = re.compile(
    r"^(?:q ?\d+ )?(?:please )?(?:name|list|type|write|nennen|citez|noem|mencione)\b|"
    r"\b(?:to mind|think of$|you (?:name|list|recall|remember)|fall(?:en|t) \w+ .*ein$|"
    r"fällt \w+ .*ein$|l esprit|la mente|in mente|spontan\w*|unaided|top of mind)"
)
SHOWS_A_LIST = re.compile(
    r"\b(?:these|following|below|diese\w*|folgend\w*|suivant\w*|siguiente\w*)"
)
OTHER_BOX = re.compile(
    r"(?:.* )?(?:oth|others?|otr[oa]s?|outr[oa]s?|autres?|sonstiges?|anders|altro|"
    r"其他|その他|другое)(?: (?:please|bitte|describe|write in|text|comments?|\d+))*|"
    r".*\b(?:specify|pr[eé]cise[rz]|especifi\w+|specifica\w+|angeben|namelijk)(?: \w+)?|"
    r"(?:\w+ ){0,2}if others? .*"
)
PARTS = re.compile(r"[,;|\n]")


def is_open(export: Export, columns: Sequence[str], last_resort: bool = False) -> bool:
    return not (_judge(export, columns, True) if last_resort else why_not_open(export, columns))


def why_not_open(export: Export, columns: Sequence[str]) -> str | None:
    """What these columns hold instead of typed answers, or None if they hold those."""
    if (key := tuple(columns)) not in export.judged:
        export.judged[key] = _judge(export, columns, False)
    return export.judged[key]


def _judge(export: Export, columns: Sequence[str], last_resort: bool) -> str | None:
    """Choices repeat, alone or in lists, while typed answers keep bringing something new. As a
    `last_resort`, repetitive text counts too, if it is long or its header asks for it.
    """
    first = columns[0]
    cells = [] if first in export.closed else sample(export.table, columns)
    wordy = set(filter(is_wordy, set(cells)))
    texts = [cell for cell in cells if cell in wordy]
    if len(texts) <= 0.3 * len(cells):
        return NO_TEXT
    if is_personal(export, first):
        return PERSONAL
    headers = [words_of(text) for text in (first, export.questions[first])]
    if any(BOOKKEEPING.fullmatch(header) for header in headers if len(header.split()) <= 3):
        return RECORDS
    if len(wordy) == 1 and export.questions[first].endswith(texts[0]):
        return CHOICES  # A tick.
    novelty = _novelty(texts)
    is_other = any(map(OTHER_BOX.fullmatch, headers)) and (len(wordy) > 7 or novelty >= 0.3)
    is_other = is_other or (novelty >= 0.5 and _follows_a_choice(export, first))
    asked = is_other or any(map(ASKS_FOR_TEXT.search, headers))
    is_question = len(headers[1].split()) > 3 or "?" in export.questions[first]
    marked, choice = first in export.typed, any(map(ASKS_TO_CHOOSE.search, headers))
    if fmean(map(is_proper_name, texts)) > 0.8 and not (
        asked or (is_question and novelty < 0.8) or (marked and len(texts) < 5)
    ):
        return LABELS if len(wordy) > 30 else CHOICES
    if marked or (is_other and len(texts) > 1):
        return None
    length = fmean(map(count_words, texts))
    if last_resort:
        is_varied = not 2 <= len(wordy) <= 7
        fits = asked or (is_varied and (length >= 3 or (is_question and len(wordy) > 1)))
        return None if fits and not choice else CHOICES
    if is_question and not choice:
        is_unaided = not SHOWS_A_LIST.search(headers[1])
        is_recalled = len(wordy) > 4 and ASKS_TO_RECALL.search(headers[1])
        if (is_unaided and (is_recalled or _are_sentences(wordy))) or _are_typed_lists(texts):
            return None
    if len(texts) > 50 * len(wordy) or (not asked and _are_joined_choices(wordy)):
        return CHOICES
    if len(texts) < 30:
        return _of_few(texts, asked and not choice, len(texts) < 0.25 * len(export.table), choice)
    if length < 1.1 and novelty > 0.95:
        return LABELS
    least = 0.5 if choice else 0.1 if asked and length >= 3 else 0.2
    return None if novelty >= least else CHOICES


def _follows_a_choice(export: Export, column: str) -> bool:
    """Whether a column is filled by those few who gave one answer in the column before it."""
    place = export.table.columns.get_loc(column)
    filled = export.table[column] != ""
    if not place or filled.mean() > 0.3:
        return False
    before = export.table.iloc[:, place - 1]
    choice, times = Counter(before[filled].head(200)).most_common(1)[0]
    is_theirs = times >= max(2, 0.9 * min(filled.sum(), 200))
    return bool(choice) and is_theirs and (before == choice).sum() <= 1.5 * filled.sum()


def _of_few(texts: list[str], asked: bool, is_rare: bool, choice: bool) -> str | None:
    """A few choices may all differ by chance, so it takes longer texts, or a header that asks."""
    texts = [text for text in texts if not (asked and non_answer(text))] or texts
    length, novelty = fmean(map(count_words, texts)), _novelty(texts)
    if asked:
        fits = novelty >= (0.9 if is_rare else 0.5) and length >= 1.5 and len(texts) > is_rare
    else:
        least = 5 if is_rare or choice else 1
        enough = 0.9 if choice else 0.75 if len(set(texts)) <= 12 else 0.3
        fits = novelty >= enough and length >= 2.5 and len(texts) >= least
    return None if fits else FEW if novelty >= 0.5 else CHOICES


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in PARTS.split(cell.casefold())]


def _novelty(cells: list[str]) -> float:
    """The share of cells with a part that no other has: the chance that the next one is new.

    One reply that is very common, such as "no", says nothing about the others, so where those
    are many and long it is left out.
    """
    parts = [set(_parts(cell)) for cell in cells]
    counts = Counter(part for cell in parts for part in cell)
    new = [cell for cell, own in zip(cells, parts, strict=True) if any(counts[p] == 1 for p in own)]
    longer = sum(count_words(cell) > 2 for cell in cells)
    new_longer = sum(count_words(cell) > 2 for cell in new)
    if new_longer >= max(10, 0.8 * longer) and new_longer > 0.6 * len(new):
        return new_longer / longer
    return len(new) / len(cells)


def _are_sentences(cells: set[str]) -> bool:
    """More long ones than a form would offer, and no lists of a few."""
    starts = {_parts(cell)[0] for cell in cells}
    is_long = sum(count_words(start) >= 4 for start in starts) >= max(12, 0.6 * len(starts))
    return is_long and len(starts) >= 0.6 * len(cells) and not _are_joined_choices(cells)


def _are_typed_lists(cells: list[str]) -> bool:
    """Short names that people typed. A form has one spelling for each, and one order."""
    lists = [[part.strip() for part in re.split(r"[,;]", cell) if part.strip()] for cell in cells]
    uses = Counter(part for parts in lists for part in parts)
    if not uses or fmean(map(count_words, uses.elements())) > 2:
        return False
    spellings = Counter(name.casefold() for name in uses)
    commonest = Counter(name.casefold() for name in uses.elements()).most_common(8)
    if sum(count for _, count in commonest[:2]) > 0.7 * uses.total():
        return False  # Yes or no, a gender, a check for robots.
    pairs = {pair for parts in lists for pair in combinations(parts[:10], 2)}
    turned = sum((second, first) in pairs for first, second in pairs)
    is_respelled = sum(spellings[name] > 1 for name, _ in commonest) >= 3
    return is_respelled or (turned >= 6 and not any(";" in cell for cell in cells))


def _are_joined_choices(cells: set[str]) -> bool:
    """Whether the cells are a few phrases, which also come alone, with only spaces between."""
    if len(cells) < 8 or fmean(bool(re.search(r"[.!?](?: |$)", cell)) for cell in cells) > 0.2:
        return False
    uses: Counter[str] = Counter()
    for cell in sorted(cells, key=lambda cell: (len(cell), cell)):
        rest = f" {cell} "
        for choice in sorted(uses, key=len, reverse=True):
            uses[choice] += f" {choice} " in rest
            rest = rest.replace(f" {choice} ", " \n ", 1)
        uses.update(filter(None, map(str.strip, rest.split("\n"))))
        if len(uses) > min(len(cells) / 2, 100):
            return False
    return sum(n for choice, n in uses.items() if choice in cells) > 0.8 * uses.total()
