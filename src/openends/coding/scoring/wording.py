"""Keep the scorers in line with what the codes say: their labels, descriptions and examples."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Code, Codebook, label_key, means_other
from openends.coding.reading.space import Sample
from openends.coding.scoring.adjusting import Forget, NoComplaint, Only, Shift
from openends.coding.scoring.evidence import Evidence
from openends.coding.scoring.labelled import as_drafted
from openends.coding.scoring.learning import Learner
from openends.coding.scoring.matching import match
from openends.coding.scoring.meaning import Meaning, Scorer
from openends.coding.scoring.themes import CUT, Rest

SAME = 0.85  # Two wordings say the same if the answers that they take agree with this F1.
FITS = 0.5  # With this F1, a label still fits the answers that its code was made from.
SURE = 3  # A label points elsewhere only if it is sure of this many answers there.


def untaught(meaning: Meaning) -> Meaning:
    """Without all that examples and checks have added. What a split divides stays."""
    live = meaning.rest is not None and meaning.codebook.heir(meaning.rest) is not None

    def passing(step: Scorer) -> bool:
        if isinstance(step, Rest):
            return live and step.numbers == [meaning.rest]
        return isinstance(step, Learner | NoComplaint | Shift)

    steps = tuple(step for step in meaning.steps if not passing(step))
    return replace(meaning, steps=steps, reliability={})


def with_new_codes(
    meaning: Meaning, book: Codebook, named: Container[int], sample: Sample
) -> Meaning:
    """Find the codes that no scorer knows from their words. `named` are found by spelling."""
    meaning = _with_rest(meaning, book)
    codes = _by_meaning(meaning, named)
    if numbers := [code.number for code in codes if code.number not in meaning.wordings]:
        drafted = as_drafted([c for c in codes if c.number in numbers], sample, meaning)
        themes = drafted or match(codes, numbers, sample, meaning.tone, meaning.reader)
        meaning = meaning.then(replace(themes, floor=CUT) if meaning.steps else themes)
    return meaning.knowing(book)


def with_present_wordings(meaning: Meaning, named: Container[int], sample: Sample) -> Meaning:
    """A code that is worded anew takes what a new coder would give it. No other code moves.

    One that was discovered or merged knows more than its words say. It keeps that, and gains what
    a new description or example adds, unless its new label points to other answers or all of its
    examples are replaced.
    """
    book, old = meaning.codebook, meaning.wordings
    just_merged = {book.heir(number) for number in old if number in book.retired}
    codes = _by_meaning(meaning, named)
    edited = [code for code in codes if _says(code) != _says(old[code.number])]
    edited = [c for c in edited if c.number not in just_merged or _redrafted(old[c.number], c)]
    meaning = replace(meaning, wordings={code.number: code for code in book})
    if not edited:
        return meaning
    pairs = {code.number: _compared(old[code.number], code) for code in edited}
    _, was = _matched(meaning, [pairs.get(c.number, (c, c))[0] for c in codes], sample)
    scorer, now = _matched(meaning, [pairs.get(c.number, (c, c))[1] for c in codes], sample)
    has = meaning.evidence(sample.block).united(now.numbers, book).given
    reworded = _agreement(now.given, was.given) >= SAME
    fits = _agreement(now.given, has)
    elsewhere = ((now.confidence > 0.5) & now.given & ~has).sum(0) >= SURE
    mergers = set(map(book.heir, book.retired))
    anew, wider = [], []
    for code in edited:
        place, before = now.numbers.index(code.number), old[code.number]
        relabelled = label_key(code.label) != label_key(before.label)
        explained = _says(code)[1:] != _says(before)[1:]
        if means_other(code.label) and not explained:
            continue  # A label such as "Misc" points nowhere.
        if _redrafted(before, code):
            anew.append(code.number)
        elif not (code.quote or code.number in mergers):
            if explained or fits[place] < SAME:
                anew.append(code.number)
        elif reworded[place]:
            continue
        elif relabelled and fits[place] < FITS and (explained or elsewhere[place]):
            anew.append(code.number)
        elif explained:
            wider.append(code.number)
    if anew:
        meaning = meaning.then(Forget([n for n in (*anew, *book.retired) if book.heir(n) in anew]))
    return meaning.then(Only(anew + wider, scorer)) if anew or wider else meaning


def _with_rest(meaning: Meaning, book: Codebook) -> Meaning:
    """The first code in the role of Other takes what fits no code, and nothing by its words."""
    meaning, rest, others = replace(meaning, codebook=book), meaning.rest, book.with_role("other")
    if rest is not None and (rest in others[:1] or book.heir(rest) not in (rest, None)):
        return meaning
    wordings = {number: code for number, code in meaning.wordings.items() if number != rest}
    if others and others[0] in wordings:
        meaning = meaning.then(Forget(others[:1]))
    return replace(meaning, wordings=wordings, rest=others[0] if others else None)


def _by_meaning(meaning: Meaning, named: Container[int]) -> list[Code]:
    return [c for c in meaning.codebook if c.number != meaning.rest and c.number not in named]


def _says(code: Code) -> tuple[str, str, frozenset[str]]:
    return label_key(code.label), label_key(code.description), frozenset(code.examples)


def _redrafted(old: Code, new: Code) -> bool:
    return bool(old.examples and new.examples) and set(old.examples).isdisjoint(new.examples)


def _compared(old: Code, new: Code) -> tuple[Code, Code]:
    """Both wordings. What a draft wrote, and a person left, does not speak for a new label."""
    if not old.quote:
        return old, new
    left = old.description == new.description
    examples = tuple(text for text in new.examples if text not in old.examples)
    return (
        replace(old, description="" if left else old.description, examples=()),
        replace(new, description="" if left else new.description, examples=examples),
    )


def _matched(meaning: Meaning, codes: Sequence[Code], sample: Sample) -> tuple[Scorer, Evidence]:
    scorer = match(codes, [code.number for code in codes], sample, meaning.tone, meaning.reader)
    block = sample.block
    return scorer, scorer(Evidence.none(len(block)), block, meaning.space, meaning.codebook)


def _agreement(one: Flags, other: Flags) -> Floats:
    """The F1 of each pair of columns. A few answers cannot show that two agree."""
    return np.asarray(2 * (one & other).sum(0) / (one.sum(0) + other.sum(0) + 1))
