"""Splits a code. Its parts share out exactly its answers, in every wave, and nothing else moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Code
from openends.survey.store import log
from openends.survey.store.assignments import Assignments, by_answer, certain
from openends.survey.store.records import CodeName
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.study.editing import clean, named
from openends.survey.study.models import Models, lesson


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
    change = snapshot.memo.get(
        "split", key, lambda: _split(snapshot, models, question, parent, parts)
    )
    state = change.state or snapshot.state
    codebook, numbers = state.codebook(question), [part.number for part in change.codes]
    given = dict(zip(numbers, map(clean, labels or ()), strict=False))
    codes = (replace(c, label=given.get(c.number, c.label)) for c in codebook)
    codebook = replace(codebook, codes=tuple(codes))
    summary = f"Split “{parent.label}” into {named(codebook, numbers)}"
    state = state.with_codebook(question, codebook)
    return Change(summary, state, change.decisions, tuple(map(codebook.find, numbers)))


def _split(snapshot: Snapshot, models: Models, question: int, parent: Code, parts: int) -> Change:
    state, sheets = snapshot.state, snapshot.sheets(question)
    old, (rows, examples) = sheets[0].codebook, lesson(sheets)
    coder = models.coder(state.frame(question))
    corpus = models.corpus(coder, rows)
    coder = coder.revise(old, corpus, examples).split(parent.number, corpus, parts)
    codebook = coder.codebook_
    new = [code for code in codebook if code.number not in old.numbers]
    found = Assignments.concatenate(rows.assignments(coder.code(corpus)))
    numbers = np.array([part.number for part in new])
    closeness = np.array([coder.search(_gist(part), corpus) for part in new])
    nearest = numbers[closeness.argmax(axis=0)][: len(found)]
    offers = _offers(found, numbers, nearest)

    decisions, first = b"", 0
    for sheet in sheets:
        own = offers.take(np.arange(first, first := first + len(sheet.answers)))
        for layer, kind in ((sheet.decisions, log.DECISION), (sheet.guesses, log.GUESS)):
            ids = layer.mentions["answer"][layer.mentions["code"] == parent.number]
            decisions += sheet.records(ids, _shared(layer, parent.number, own).take(ids), kind)
        machine = _shared(sheet.machine, parent.number, own)
        for wave in range(len(state.waves)):
            known = sheet.measured(wave)
            known += numbers.tolist() if parent.number in known else []
            coding = machine.take(np.flatnonzero(sheet.answers.waves == wave)).to_blob()
            state = state.with_batch(sheet.index, wave, coding=coding, known=tuple(known))
    state = state.with_codebook(question, codebook).with_frame(question, **models.describe(coder))
    return Change("", state, decisions, tuple(new))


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


def _shared(layer: Assignments, parent: int, offers: Assignments) -> Assignments:
    """Put the parts in place of each mention of the parent."""
    is_parent = layer.mentions["code"] == parent
    old = layer.mentions.compress(is_parent)
    new = offers.take(old["answer"]).mentions
    repeats = np.ones(len(layer.mentions), int)
    repeats[is_parent] = offers.sizes[old["answer"]]
    mentions, places = layer.mentions.repeat(repeats), np.flatnonzero(is_parent.repeat(repeats))
    mentions["code"][places] = new["code"]
    evidenced = ~np.isnan(new["confidence"])
    for name in ("start", "end", "tone"):
        mentions[name][places[evidenced]] = new[name][evidenced]
    return replace(layer, mentions=mentions)
