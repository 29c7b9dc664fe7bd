"""Whether a language model's work is good enough to be taken in. Each check gives its objection."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from openends.assist.asking import coded
from openends.assist.pupil import Standing
from openends.assist.replies import Entry
from openends.coding.codebook import label_key

FEWEST = 10  # Answers from which a model is judged.
CHANCE = 0.15  # Cohen's kappa with the coder. Two that both read the answers agree far better.
BORNE_OUT = 0.4


def against_frame(now: Standing, said: list[Entry]) -> str | None:
    """The coder must know some of a code's examples for what they are, for many of the codes."""
    book, known = now.codebook, set()
    for entry in said:
        label = label_key(entry.get("label", ""))
        examples = [text for text in entry["examples"] if label_key(text) != label]
        found = set(now.coder.code(examples).records["code"].tolist())
        own = set(entry["groups"] if "groups" in entry else [entry["code"]])
        # A code that claims most of the groups would be right about any example.
        known |= own if own & found and len(own) <= max(3, len(book) // 4) else set()
    if len(known) < BORNE_OUT * len(now.themes):
        return f"its examples bear out only {len(known)} of the {len(now.themes)} codes"
    return None


def against_verdicts(now: Standing, verdicts: Mapping[int, set[int]]) -> str | None:
    """It must agree with people as well as the coder does, and with the coder beyond chance."""
    book, themes = now.codebook, set(now.codebook.with_role("theme"))
    rows = np.array(list(verdicts))
    rows = rows[np.unique(now.voices[rows], return_index=True)[1]].tolist()
    decided = {now.voices[row]: example for row, example in now.people.items()}
    if len(tests := [row for row in rows if now.voices[row] in decided]) >= FEWEST:
        held = set(now.voices[tests].tolist())
        others = {row: one for row, one in now.people.items() if now.voices[row] not in held}
        blind = now.coder.revise(book, now.corpus, now.examples(others))
        truth = [{book.find(n).number for n in decided[now.voices[row]].codes} for row in tests]
        model, coder = (
            _f1(truth, found, themes)
            for found in ([verdicts[row] for row in tests], coded(blind, now, tests))
        )
        if model < coder:
            return (
                f"on {len(tests)} answers that people decided it agrees with them less than the "
                f"coder does (F1 {model:.2f} against {coder:.2f})"
            )
        return None
    theirs, ours = (
        np.array([[number in codes for number in themes] for codes in found])
        for found in (map(verdicts.__getitem__, rows), coded(now.coder, now, rows))
    )
    chance = theirs.mean(0) @ (1 - ours.mean(0)) + ours.mean(0) @ (1 - theirs.mean(0))
    if (
        len(rows) >= FEWEST
        and ours.any()
        and (theirs != ours).sum(1).mean() > (1 - CHANCE) * chance
    ):
        return f"on {len(rows)} answers it agrees with the coder little more than chance would"
    return None


def _f1(truth: Sequence[set[int]], found: Sequence[set[int]], themes: set[int]) -> float:
    pairs = [(a & themes, b & themes) for a, b in zip(truth, found, strict=True)]
    return 2 * sum(len(a & b) for a, b in pairs) / max(sum(len(a) + len(b) for a, b in pairs), 1)
