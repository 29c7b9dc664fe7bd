"""Gives a later export's columns the names that they have in the study."""

from __future__ import annotations

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from openends.coding.codebook import label_key
from openends.survey.intake.headers import unique


def study_names(
    known: Mapping[str, str], new: Mapping[str, str], given: Mapping[str, str]
) -> dict[str, str]:
    """What to call each `new` column. That and `known` map columns to their wording.

    Survey tools renumber questions, so the wording counts for more than the name. A column that
    is none of the known ones gets a name of its own.
    """
    before, spellings = _by_wording(known), {label_key(name): name for name in known}
    pairs = list(given.items())
    for wording, columns in _by_wording(new).items():
        if len(columns) == len(before.get(wording, ())):
            pairs += zip(columns, before[wording], strict=True)
    for name, text in new.items():
        old = spellings.get(label_key(name))
        if old and (name == text or not _is_another_question(old, known[old], text)):
            pairs.append((name, old))
    names, free = dict[str, str](), set(known)
    for name, old in pairs:
        if name not in names and old in free:
            names[name] = old
            free.remove(old)
    rest = [name for name in new if name not in names]
    return names | dict(zip(rest, unique([*known, *rest])[len(known) :], strict=True))


def _by_wording(columns: Mapping[str, str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, text in columns.items():
        found.setdefault(label_key(text), []).append(name)
    return found


def _is_another_question(name: str, before: str, now: str) -> bool:
    """Whether a number such as Q5 has passed to a question with few of the same words."""
    old, new = (re.findall(r"\w+", text.casefold()) for text in (before, now))
    is_numbered = name != before and re.search(r"\d", name) is not None
    return is_numbered and SequenceMatcher(None, old, new).ratio() < 0.5
