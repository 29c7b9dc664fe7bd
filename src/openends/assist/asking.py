"""What to ask next. Nothing but the question, the codebook and masked answers goes in."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import numpy as np

from openends.assist.pupil import Standing
from openends.assist.requests import PROMPTS, Request, batches, tokens
from openends.coding import Coder
from openends.errors import Fixable
from openends.text.masking import mask

LONGEST = 4000  # Characters. A longer answer is left to the coder.
ROUND = 500  # The most answers between two lessons.
BATCH = 50  # The most answers in a request. Models skip entries of longer lists.
SPELLINGS = 300
DESCRIBED = 30  # Codes in a request.
SHOWN = 12  # Answers from which a code is summarised.
PER_ANSWER, PER_CODE = 70, 110  # Tokens of reply.


def frame(now: Standing, budget: int, context: int) -> list[Request]:
    """The sample is that of the first round of coding, so it sends no answer more."""
    book, rows = now.codebook, _sendable(now, now.shuffled)[: round_size(budget)]
    if now.coder.kind_ == "names":
        data = _opening(now)
        rare = sorted(now.coder.spellings(now.corpus).get(-1, {}).items(), key=lambda x: -x[1])
        spellings = [mask(spelling) for spelling, _ in rare[: min(SPELLINGS, budget)]]
        parts = batches(spellings, _room(data, context) // 2)
        return [Request("aliases", data | {"spellings": part}) for part in parts]
    if now.given or now.coder.kind_ == "mixed":  # Names and their spellings must stay.
        data, themes = _opening(now), now.themes
        room = _room(data, context)
        size = min(DESCRIBED, max(room // 2 // PER_CODE, 1))
        sample = next(batches((mask(now.text(row)) for row in rows), room // 2), [])
        return [
            Request("describe", data | {"describe": themes[at : at + size], "answers": sample})
            for at in range(0, len(themes), size)
        ]
    groups = [
        {"group": code.number, "label": mask(code.label), "centre": mask(code.quote)}
        for code in map(book.find, book.with_role("theme"))
    ]
    data = {"question": mask(now.question), "groups": groups}
    answers = (
        {"text": mask(now.text(row)), "groups": sorted(codes & set(book.with_role("theme")))}
        for row, codes in zip(rows, coded(now.coder, now, rows), strict=True)
    )
    shown = next(batches(answers, _room(data, context) // 2), [])
    return [Request("draft", data | {"answers": shown})] if shown else []


def coding(now: Standing, budget: int, context: int, tried: Collection[int]) -> list[Request]:
    """A round of answers: a random sample first, and then those that would teach most.

    Up to a third are answers that people have decided, on which the model is judged.
    """
    told = set(now.voices[list(now.told)].tolist())
    size = min(round_size(budget), budget - len(told | set(tried)))
    if size <= 0 or not now.themes:
        return []
    people = set(now.voices[list(now.people)].tolist())
    left = _sendable(now, (row for row in now.shuffled if now.voices[row] not in told))
    left = [row for row in left if now.voices[row] not in tried]
    tests = [row for row in left if now.voices[row] in people][: size // 3]
    rows = [row for row in left if now.voices[row] not in people]
    if told and len(rows) > budget - len(told):
        telling = now.coder.to_check(now.corpus, size, now.examples(now.people)).tolist()
        rows = list(dict.fromkeys([*filter(set(rows).__contains__, telling), *rows]))
    texts = dict.fromkeys(mask(now.text(row)) for row in [*tests, *rows][:size])
    answers = [{"id": n, "text": text} for n, text in enumerate(sorted(texts), len(told) + 1)]
    data = _opening(now)
    room = _room(data, context) * 2 // 3
    parts = batches(answers, room, max(PER_ANSWER, room // BATCH))
    return [Request("code", data | {"answers": part}) for part in parts]


def summarising(now: Standing, budget: int, context: int) -> list[Request]:
    """From answers that have been sent already, if any have."""
    rows = _sendable(now, now.told or now.shuffled[:budget])
    decided = {**now.told, **now.people}
    members = [
        {now.codebook.find(name).number for name in decided[row].codes} if row in decided else codes
        for row, codes in zip(rows, coded(now.coder, now, rows), strict=True)
    ]
    codes = []
    for code in map(now.codebook.find, now.themes):
        texts = (
            now.text(row) for row, has in zip(rows, members, strict=True) if code.number in has
        )
        shown = next(batches(islice(map(mask, dict.fromkeys(texts)), SHOWN), context // 4), [])
        if len(shown) > 1:
            codes.append({"code": code.number, "label": mask(code.label), "answers": shown})
    data = {"question": mask(now.question)}
    parts = batches(codes, _room(data, context) * 2 // 3, PER_CODE)
    return [Request("summarise", data | {"codes": part}) for part in parts]


def is_current(request: Request, now: Standing) -> bool:
    """Whether the codes that a request names are still called so."""
    labels = {code.number: mask(code.label) for code in now.codebook if code.role != "other"}
    named = request.data.get("codes") or request.data["groups"]
    asked = {one.get("code", one.get("group")): one["label"] for one in named}
    if request.task == "draft" and now.given:
        return False
    return asked == labels if request.task == "code" else asked.items() <= labels.items()


def round_size(budget: int) -> int:
    return min(-(-budget // 2), ROUND)


def coded(coder: Coder, now: Standing, rows: list[int]) -> list[set[int]]:
    """The codes that a coder gives these answers."""
    records = coder.code(now.corpus).records
    first, last = (np.searchsorted(records["answer"], rows, side) for side in ("left", "right"))
    return [set(records["code"][a:b].tolist()) for a, b in zip(first, last, strict=True)]


def _sendable(now: Standing, rows: Iterable[int]) -> list[int]:
    return [row for row in rows if len(now.text(row)) <= LONGEST]


def _opening(now: Standing) -> dict[str, Any]:
    codes = [
        {"code": code.number, "label": mask(code.label)}
        | {name: mask(text) for name in ("net", "description") if (text := getattr(code, name))}
        for code in now.codebook
        if code.role != "other"
    ]
    return {"question": mask(now.question), "codes": codes}


def _room(data: dict[str, Any], context: int) -> int:
    """The tokens that are left for answers and the reply."""
    used = tokens(data) + tokens(PROMPTS["always"] + PROMPTS["draft"])
    if used > context * 2 // 3:
        raise Fixable(
            f"The codebook takes about {used:,} of the model's {context:,} tokens of context. "
            "Say if the model has more.",
            "context",
        )
    return context - used
