"""All that a fitted coder knows, and how it codes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.codebook import Codebook
from openends.coding.reading.block import Block
from openends.coding.reading.corpus import Corpus
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Space
from openends.coding.scoring.evidence import Evidence
from openends.coding.scoring.learning import Learner
from openends.coding.scoring.themes import Rest, Split, Themes
from openends.coding.scoring.tone import Tone
from openends.ragged import ranges

Step = Themes | Split | Rest | Learner

MENTION = np.dtype(
    [
        ("answer", np.int32),
        ("code", np.int32),
        ("confidence", np.float32),
        ("start", np.int32),
        ("end", np.int32),
        ("tone", np.int8),
    ]
)


@dataclass(frozen=True, eq=False)
class Coding:
    """What the coder made of some answers."""

    status: NDArray[np.str_]
    """Per answer: coded, other, blank, dont_know, nothing or gibberish."""
    doubt: Floats
    """Per answer: how much is to be gained by checking it."""
    mentions: NDArray[np.void]
    """One record per answer and code, by answer and then by start: the answer's row, the code's
    number, the confidence, the start and end of the clause that earned it, and that clause's tone
    (1 praise, -1 complaint, 0 neither)."""

    def table(self, codebook: Codebook) -> Flags:
        """Answers × codes, in codebook order."""
        table = np.zeros((len(self.status), len(codebook)), bool)
        for column, number in enumerate(codebook.numbers):
            table[self.mentions["answer"][self.mentions["code"] == number], column] = True
        return table


@dataclass(frozen=True, eq=False)
class Model:
    """Each step adds to the evidence or revises it. The codebook's merges apply last."""

    codebook: Codebook
    space: Space
    tone: Tone
    steps: tuple[Step, ...] = ()
    states: dict[str, list[int]] = field(default_factory=dict)
    """The codes of non-answers, where the codebook has one for "Don't know", say."""
    reliability: dict[int, float] = field(default_factory=dict)

    def then(self, step: Step) -> Model:
        return replace(self, steps=(*self.steps, step))

    @property
    def rest(self) -> int | None:
        """The number under which the codebook's own "Other" was made, if it still has one."""
        made = (step.numbers[0] for step in self.steps if isinstance(step, Rest))
        return next((number for number in made if self.codebook.heir(number) is not None), None)

    def then_rest(self, number: int | None) -> Model:
        """Give this code, if any, to the answers that have none so far."""
        rivals = [other for other in self.codebook.numbers if other != number]
        return self if number is None else self.then(Rest([number], rivals))

    def evidence(self, block: Block) -> Evidence:
        evidence = Evidence.none(len(block))
        for step in self.steps:
            evidence = step(evidence, block, self.space, self.codebook)
        return evidence.united(self.codebook.numbers, self.codebook)

    def code(self, corpus: Corpus, reader: Reader) -> Coding:
        doubt = np.zeros(len(corpus.texts), np.float32)
        parts = []
        for start, block in corpus.blocks(reader) if len(self.codebook) else ():
            evidence = self.evidence(block)
            doubt[start : start + len(block)] = evidence.close.sum(1)
            parts.append(self._mentions(evidence, block, start))
        mentions = np.concatenate([*parts, self._state_mentions(corpus)])
        status = np.array(["other"] * corpus.size + corpus.states, "U9")
        status[mentions["answer"]] = "coded"
        return Coding(status[corpus.rows], doubt[corpus.rows], _spread(mentions, corpus.rows))

    def _mentions(self, evidence: Evidence, block: Block, start: int) -> NDArray[np.void]:
        answers, columns = np.nonzero(evidence.given)
        order = np.argsort(evidence.clause[answers, columns], kind="stable")
        answers, columns = answers[order], columns[order]
        clauses = evidence.clause[answers, columns]
        mentions = np.empty(len(answers), MENTION)
        mentions["answer"] = start + answers
        mentions["code"] = np.array(evidence.numbers)[columns]
        mentions["confidence"] = evidence.confidence[answers, columns]
        mentions["start"], mentions["end"] = block.spans[clauses].T
        mentions["tone"] = self.tone(block)[clauses]
        return mentions

    def _state_mentions(self, corpus: Corpus) -> NDArray[np.void]:
        heirs = {
            state: sorted(
                heir for heir in set(map(self.codebook.heir, numbers)) if heir is not None
            )
            for state, numbers in self.states.items()
        }
        return np.array(
            [
                (answer, number, 1, 0, len(corpus.texts[answer]), 0)
                for answer, state in enumerate(corpus.states, corpus.size)
                for number in heirs.get(state, ())
            ],
            MENTION,
        )


def _spread(mentions: NDArray[np.void], rows: Indices) -> NDArray[np.void]:
    """From the mentions of distinct answers, in order, to those of every row."""
    first, last = (np.searchsorted(mentions["answer"], rows, side) for side in ("left", "right"))
    spread = mentions[ranges(first, last - first)]
    spread["answer"] = np.repeat(np.arange(len(rows)), last - first)
    return spread
