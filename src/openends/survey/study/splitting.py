"""Splits a code. Its parts share out exactly its answers, in every wave, and nothing else moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Code, Codebook
from openends.coding.mentions import by_answer, certain
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import CodeName
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.verdicts import GUESS, Verdicts
from openends.survey.study import plans, recoding
from openends.survey.study.models import Models, Rows, knowing, rows_of, stored
from openends.survey.study.wording import named


def split(
    snapshot: Snapshot,
    models: Models,
    question: int,
    code: CodeName,
    parts: int,
    labels: Sequence[str] | None = None,
) -> Change:
    """A split that has just been previewed is not worked out again."""
    parent = snapshot.state.codebook(question).find(code)
    parts = len(labels) if labels else parts
    if parts < 2:
        raise ValueError("A split needs at least two parts.")
    key = snapshot, question, parent.number, parts
    change = snapshot.memo.keep(
        "split", key, lambda: _split(snapshot, models, question, parent, parts)
    )
    return plans.relabelled(change, question, labels)


def _split(snapshot: Snapshot, models: Models, question: int, parent: Code, parts: int) -> Change:
    state, sheets = snapshot.state, snapshot.sheets(question)
    old, rows = sheets[0].codebook, rows_of(sheets)
    coder = models.coder(state.frame(question))
    corpus = models.corpus(coder, rows)
    coder = knowing(coder, old, corpus).split(parent.number, corpus, parts)
    new = [code for code in coder.codebook_ if code.number not in old.numbers]
    found = Assignments.concatenate(rows.assignments(coder.code(corpus)))
    numbers = np.array([part.number for part in new])
    closeness = np.array([coder.search(_gist(part), corpus) for part in new])
    nearest = numbers[closeness.argmax(axis=0)][: len(found)]
    offers = _offers(found, numbers, nearest)
    new = _with_rules_of(parent, new, rows, offers)
    codes = {code.number: code for code in (*old, *new)}
    codebook = replace(coder.codebook_, codes=tuple(codes[n] for n in coder.codebook_.numbers))

    verdicts, first = list[Verdicts](), 0
    for sheet in sheets:
        own = offers.take(np.arange(first, first := first + len(sheet.answers)))
        for voice in (v for source in ("person", "model", GUESS) for v in sheet.voices(source)):
            had, authorship = voice.layer.having(parent.number), (voice.source, voice.author)
            layer = _shared(voice.layer, parent.number, own.take(voice.ids)).take(had)
            verdicts += sheet.records(voice.ids[had], layer, *authorship, voice.generations[had])
        state = stored(state, sheet, "coding", _shared(sheet.coder, parent.number, own, True))
        state = stored(state, sheet, "blind", _shared(sheet.held_out, parent.number, own))
        for wave in range(len(state.waves)):
            known = sheet.measured(wave)
            known += numbers.tolist() if parent.number in known else []
            state = state.with_batch(sheet.index, wave, known=tuple(known))
    frame = state.frame(question)
    age = frame.born.get(parent.number)
    born = {**frame.born, **dict.fromkeys(numbers.tolist() if age else [], age)}
    lineage = {"born": born, "splits": {**frame.splits, parent.number: numbers.tolist()}}
    state = state.with_frame(question, codebook=codebook, **lineage, **models.describe(coder))
    summary = f"Split “{parent.label}” into {named(codebook, numbers.tolist())}"
    change = Change(summary, state, tuple(verdicts), codes=tuple(new))
    return recoding.still_learned(snapshot, change, [question])


def _with_rules_of(parent: Code, parts: list[Code], rows: Rows, offers: Assignments) -> list[Code]:
    """What barred the code bars each part. What earned it earns the part with most such answers."""
    from openends.coding.scoring.rules import rulings

    def taker(phrase: str) -> int:
        ids = rulings(rows.texts(), Codebook((replace(parent, always=(phrase,), never=()),)))[
            "answer"
        ]
        offered = offers.take(ids).mentions["code"].tolist()
        return max((part.number for part in parts), key=offered.count)

    takers = {phrase: taker(phrase) for phrase in parent.always}
    return [
        replace(part, always=earning, never=parent.never)
        for part in parts
        for earning in [tuple(phrase for phrase in takers if takers[phrase] == part.number)]
    ]


def _gist(code: Code) -> str:
    return f"{code.label}. {code.quote}"


def _offers(found: Assignments, parts: NDArray, nearest: NDArray) -> Assignments:
    """The parts that each answer gets if it had the code: the coder's, or else the nearest.

    The coder may miss answers that a person gave the code, or that an earlier coder did.
    """
    mentions = found.mentions.compress(np.isin(found.mentions["code"], parts))
    missed = np.setdiff1d(np.arange(len(found)), mentions["answer"])
    guesses = certain(missed, nearest[missed])
    guesses["confidence"] = np.nan
    return replace(found, mentions=by_answer(mentions, guesses))


def _shared(
    layer: Assignments, parent: int, offers: Assignments, clauses: bool = False
) -> Assignments:
    """Put the parts in place of each mention of the parent, perhaps with their own `clauses`."""
    is_parent = layer.mentions["code"] == parent
    old = layer.mentions.compress(is_parent)
    new = offers.take(old["answer"]).mentions
    repeats = np.ones(len(layer.mentions), int)
    repeats[is_parent] = offers.sizes[old["answer"]]
    mentions, places = layer.mentions.repeat(repeats), np.flatnonzero(is_parent.repeat(repeats))
    mentions["code"][places] = new["code"]
    evidenced = ~np.isnan(new["confidence"]) & clauses
    for name in ("start", "end", "tone"):
        mentions[name][places[evidenced]] = new[name][evidenced]
    return replace(layer, mentions=mentions)
