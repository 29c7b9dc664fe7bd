"""An answer in full, cut into the runs that a page marks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from openends.survey.store.records import Answer
from openends.survey.summary.quotes import CONTROL


def pieces(answer: Answer) -> Iterator[tuple[str, list[int], list[int]]]:
    """The whole text in runs, each with the mentions that cover it and that end with it."""
    spans = [(mention.start, mention.end) for mention in answer.mentions]
    cuts = sorted({0, len(answer.text), *(cut for span in spans for cut in span)})
    for start, end in pairwise(cuts):
        covering = [n for n, span in enumerate(spans) if span[0] <= start and end <= span[1]]
        ending = [n for n in covering if spans[n][1] == end]
        yield CONTROL.sub(" ", answer.text[start:end]), covering, ending
