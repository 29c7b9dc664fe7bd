"""Bring a model in line with a codebook and with a person's examples."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral

import numpy as np

from openends.coding.arrays import Floats, Indices
from openends.coding.codebook import Codebook, label_key, means_other
from openends.coding.model import Model
from openends.coding.reading.corpus import Corpus
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.coding.scoring.learning import Learner, learn
from openends.coding.scoring.matching import match
from openends.coding.scoring.themes import CUT
from openends.text import non_answer

Names = list[int | str]
Examples = Iterable[Iterable[int | str] | int | str | None]


def listed(examples: Examples | None, rows: int) -> dict[int, Names]:
    """The rows that a person coded, each with its codes' labels or numbers."""
    given = [None] * rows if examples is None else list(examples)
    if len(given) != rows:
        raise ValueError(
            f"There are {rows} answers but {len(given)} examples. "
            "Give one per answer, with None for those that nobody has coded."
        )
    return {
        row: [codes] if isinstance(codes, str | Integral) else list(codes)  # type: ignore
        for row, codes in enumerate(given)
        if codes is not None and not isinstance(codes, float)  # NaN, in a pandas column
    }


def codebook_from(examples: dict[int, Names]) -> Codebook:
    labels = sorted({str(name) for names in examples.values() for name in names}, reverse=True)
    return Codebook.from_labels(sorted({label_key(label): label for label in labels}.values()))


def with_codes(model: Model, codebook: Codebook, sample: Sample, reader: Reader) -> Model:
    """Forget all examples, keep what is known of each code, and find the new ones by name."""
    model = replace(model, codebook=codebook, reliability={})
    known = {n for step in model.steps if not isinstance(step, Learner) for n in step.numbers}
    fresh = [code for code in codebook if code.number not in known]
    if (rest := model.rest) is None:
        rest = next((code.number for code in fresh if means_other(code.label)), None)
    steps = tuple(s for s in model.steps if not isinstance(s, Learner) and s.numbers != [rest])
    states: dict[str, list[int]] = {}
    for code in codebook:
        if (state := non_answer(code.label)) in ("dont_know", "nothing"):
            states.setdefault(state, []).append(code.number)
    model = replace(model, steps=steps, states=states)
    codes = [code for code in codebook if code.number != rest]
    if numbers := [code.number for code in fresh if code.number != rest]:
        themes = match(codes, numbers, sample, model.tone, reader)
        model = model.then(replace(themes, floor=CUT) if steps else themes)
    return model.then_rest(rest)


def with_examples(
    model: Model, examples: dict[int, Names], corpus: Corpus, question: str | None, reader: Reader
) -> Model:
    if not examples or not len(model.codebook):
        return model
    answers, truth = truth_table(examples, corpus, model.codebook)
    said = answers < corpus.size
    states = dict(model.states)
    kinds = np.array(corpus.states, str)[answers[~said] - corpus.size]
    for state in ("dont_know", "nothing"):
        if (shown := truth[~said][kinds == state]).size:
            shared = shown.sum(0) > (len(shown) + 1) / 2
            taught = np.compress(shared, model.codebook.numbers).tolist()
            states[state] = taught or states.get(state, [])
    model = replace(model, states=states)
    if not said.any():
        return model
    block = corpus.block(reader, answers[said])
    sample = Sample.of(corpus.sample(reader), model.space, question)
    before, sample_before = model.evidence(block), model.evidence(sample.block)
    learner, reliability = learn(block, truth[said], before, sample, sample_before)
    return replace(model.then(learner).then_rest(model.rest), reliability=reliability)


def truth_table(
    examples: dict[int, Names], corpus: Corpus, book: Codebook
) -> tuple[Indices, Floats]:
    """The distinct answers among the examples, and the share of each that has each code."""
    distinct = {name for names in examples.values() for name in names}
    column = {name: book.numbers.index(book.find(name).number) for name in distinct}
    table = np.zeros((len(examples), len(book)))
    for row, names in enumerate(examples.values()):
        table[row, [column[name] for name in names]] = 1
    answers, same = np.unique(corpus.rows[list(examples)], return_inverse=True)
    sums = np.zeros((len(answers), len(book)))
    np.add.at(sums, same, table)
    return answers, sums / np.bincount(same)[:, None]
