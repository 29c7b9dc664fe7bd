"""That an answer has a code: one record type, for the coder and for all who store its work."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from openends.coding.codebook import Codebook
from openends.ragged import ranges

SOURCES = ("coder", "model", "rule", "person")
"""Who gave a code. Each outranks those before it."""

MENTION = np.dtype(
    [
        ("answer", "i4"),
        ("code", "i8"),
        ("confidence", "f4"),
        ("start", "i4"),
        ("end", "i4"),
        ("tone", "i1"),
        ("source", "i1"),
    ],
    align=True,
)
Mentions = NDArray[np.void]


def certain(
    answers: ArrayLike,
    codes: ArrayLike,
    start: ArrayLike = 0,
    end: ArrayLike = 0,
    source: str = "coder",
) -> Mentions:
    """Mentions with full confidence and no tone."""
    mentions = np.zeros(np.size(answers), MENTION)
    mentions["answer"], mentions["code"], mentions["confidence"] = answers, codes, 1
    mentions["start"], mentions["end"], mentions["source"] = start, end, SOURCES.index(source)
    return mentions


def by_answer(*mentions: Mentions) -> Mentions:
    """All the mentions, sorted by answer and otherwise in the order given."""
    # NumPy copies records many times faster as plain bytes than field by field.
    raw = np.dtype((np.void, MENTION.itemsize))
    joined = np.concatenate([part.view(raw) for part in mentions]).view(MENTION)
    return joined.take(np.argsort(joined["answer"], kind="stable"))


def spread(mentions: Mentions, answers: NDArray[np.integer]) -> Mentions:
    """The mentions of each of these answers in turn, which are numbered from 0."""
    sizes = np.bincount(mentions["answer"], minlength=answers.max(initial=0) + 1)
    taken = mentions.take(ranges((sizes.cumsum() - sizes)[answers], sizes[answers]))
    taken["answer"] = np.repeat(np.arange(len(answers)), sizes[answers])
    return taken


def columns_of(mentions: Mentions, codebook: Codebook) -> NDArray[np.intp]:
    """The place of each mention's code in the codebook."""
    order = np.argsort(codebook.numbers)
    return order[np.searchsorted(codebook.numbers, mentions["code"], sorter=order)]


def follow_merges(mentions: Mentions, codebook: Codebook) -> Mentions:
    """Retired codes become their heirs, or go. Of an answer's merged mentions, the surest stays."""
    retired = np.isin(mentions["code"], list(codebook.retired))
    if not retired.any():
        return mentions
    mentions, kept = mentions.copy(), np.ones(len(retired), bool)
    codes, heirs = mentions["code"], set()
    for number in np.unique(codes[retired]).tolist():
        if (heir := codebook.heir(number)) is None:
            kept[codes == number] = False
        else:
            codes[codes == number] = heir
            heirs.add(heir)
    for heir in heirs:
        found = np.flatnonzero(codes == heir)
        found = found[np.lexsort([-mentions["confidence"][found], mentions["answer"][found]])]
        kept[found[1:][np.diff(mentions["answer"][found]) == 0]] = False
    return mentions.compress(kept)
