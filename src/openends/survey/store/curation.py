"""Keeps the analyst's choices for the report with the codes that they were made for.

Preferences name a question's codes by number and are outside the history, so the store calls on
this wherever a number may come to mean another code. A choice whose code is only in a codebook that
the question has left waits as "codebook:number", for an undo or a redo to bring that back.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from openends.survey.store.state import State

Preferences = Mapping[str, Any]
Choice = int | str

_CHOICE = r"(\d+:)?(-?\d+)"
_ABOUT_A_CODE = r"((?:trend|(?:by|trait|score)/.+)/)" + _CHOICE
"""What follows the question in the key of such a finding."""


def is_waiting(choice: Choice) -> bool:
    return isinstance(choice, str)


def followed(wanted: Preferences, before: State, after: State) -> Preferences:
    """Where a question has another codebook, its choices follow by label, as decisions do."""
    was, now = _frames(before), _frames(after)

    def move(question: str, choice: Choice) -> list[Choice]:
        if was.get(question) == now.get(question):
            return [choice]
        frame, number = _parsed(choice, was[question])
        if is_waiting(choice):
            return [number if frame == now[question] else choice]
        old = before.frames[frame]
        found = old.namesakes(number, after.frames[now[question]].codebook)
        is_whole = found and number in old.codebook.numbers
        return [*found] if is_whole else [*found, f"{frame}:{number}"]

    return _moved(wanted, before, move)


def without_undone(wanted: Preferences, state: State) -> Preferences:
    """Without the choices about codes that only undone steps had, whose numbers are free again."""
    frames = _frames(state)

    def keep(question: str, choice: Choice) -> list[Choice]:
        if question not in frames:
            return []
        frame, number = _parsed(choice, frames[question])
        book = state.frames[frame].codebook
        return [choice] * (number in book.numbers or number in book.retired)

    return _moved(wanted, state, keep)


def restarted(wanted: Preferences, before: State, after: State) -> Preferences:
    """In a study that is made anew, a choice holds only for a code with the same label."""
    was, now = _frames(before), _frames(after)

    def move(question: str, choice: Choice) -> list[Choice]:
        if question not in was or question not in now or is_waiting(choice):
            return []
        old, new = before.frames[was[question]], after.frames[now[question]]
        return [*old.namesakes(int(choice), new.codebook)]

    return _moved(wanted, before, move)


def _frames(state: State) -> dict[str, int]:
    return {question.name: question.frame for question in state.questions}


def _parsed(choice: Choice, frame: int) -> tuple[int, int]:
    """Its codebook's position, which is `frame` unless it is waiting, and its number."""
    own, _, number = str(choice).rpartition(":")
    return int(own or frame), int(number)


def _moved(
    wanted: Preferences, state: State, move: Callable[[str, Choice], list[Choice]]
) -> Preferences:
    """With what `move` gives in place of each code that the preferences name."""

    def codes(question: str, choices: list[Choice]) -> list[Choice]:
        valid = (old for old in choices if re.fullmatch(_CHOICE, str(old)))
        return list(dict.fromkeys(new for old in valid for new in move(question, old)))

    def pins(question: str, pins: list[Any]) -> list[Any]:
        return [[new, text] for old, text in pins for new in codes(question, [old])]

    def keys(key: str) -> list[str]:
        for name in _frames(state):
            if found := re.fullmatch(re.escape(f"{name}/") + _ABOUT_A_CODE, key):
                about, frame, number = found.groups()
                choice = frame + number if frame else int(number)
                return [f"{name}/{about}{new}" for new in move(name, choice)]
        return [key]

    moved: dict[str, Any] = {}
    for name, each in (("hidden_codes", codes), ("code_order", codes), ("pinned", pins)):
        entries = wanted.get(name, {}).items()
        moved[name] = {question: new for question, old in entries if (new := each(question, old))}
    for name in ("hidden_findings", "finding_order"):
        moved[name] = [new for old in wanted.get(name, ()) for new in keys(old)]
    reworded = wanted.get("reworded", {}).items()
    moved["reworded"] = {new: words for old, words in reworded for new in keys(old)}
    return {name: value for name, value in {**wanted, **moved}.items() if moved.get(name, True)}
