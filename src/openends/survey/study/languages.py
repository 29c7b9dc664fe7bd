"""A later wave in languages that the study's model cannot read, which would show as a trend."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from openends.errors import Fixable
from openends.survey.store.blobs import Blob
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.state import State
from openends.survey.study import recoding
from openends.survey.study.models import Models, Rows, rows_of, without_rules

JUDGED = 20
"""Different answers from which a wave's languages are clear."""
CARRIED = 1000
"""So many answers, as the old model coded them, show the new one what the codes mean."""


def to_switch(state: State, encoder: str | None) -> list[int]:
    """A question for each codebook that is to be read with `encoder`. Unasked, none is."""
    from openends.text import choose_encoder, load_encoder

    owners = [
        i for i in state.owners(range(len(state.questions))) if state.frame(i).kind != "names"
    ]
    if encoder:
        return [i for i in owners if state.frame(i).model != load_encoder(encoder).model_name]
    for question in () if state.options.get("encoder") else owners:
        texts = Rows([state.questions[i].batches[-1] for i in state.sharing(question)]).texts()
        is_english = state.frame(question).model == load_encoder("english").model_name
        if is_english and len(texts) >= JUDGED and choose_encoder(texts) != "english":
            raise Fixable(
                f"Some of the new answers to {state.questions[question].name!r} are not in "
                "English, and this study's model reads only English. Choose the encoder "
                "'multilingual' to recode every wave with it, or 'english' to go on as before.",
                "encoder",
                ["multilingual", "english"],
            )
    return []


def switched(
    before: Snapshot, models: Models, question: int, change: Change, encoder: str | None
) -> Change:
    """The change, and then every wave coded by a coder with the same codes and another encoder."""
    from openends.coding import Coder

    sheets = before.sheets(question)
    examples = sheets[0].frame.examples.json()
    for sheet in sheets:
        ids = np.random.default_rng(0).permutation(np.flatnonzero(~sheet.confirmed))
        for answer in map(sheet.describe, ids[: CARRIED // len(sheets)]):
            examples.append((answer.text, answer.codes, "model"))
    state = before.after(change).state.with_frame(question, examples=Blob.of_json(examples))
    after, frame = before.after(change := replace(change, state=state)), state.frame(question)
    codebook, wording = without_rules(frame.codebook), models.coder(frame).question
    coder = Coder(None, codebook, wording, encoder, cache=models.cache, kind=frame.kind)
    coder.fit(rows_of(after.sheets(question)).corpus())
    note = f"Every wave of {sheets[0].question.name!r} was recoded with {coder.model_name_}."
    state = recoding.relearned(after, models, question, coder)
    return replace(change, state=state, notes=(*change.notes, note))
