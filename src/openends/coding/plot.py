"""Pictures of a coding. They need the `plot` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from openends.cluster.plot import MOST_POINTS, plot_clusters, require_matplotlib
from openends.coding.arrays import Flags
from openends.coding.codebook import Codebook
from openends.coding.mentions import Mentions, columns_of
from openends.coding.reading.block import Block
from openends.coding.scoring.meaning import Meaning

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TONES = {-1: ("Complaint", "#c8553d"), 0: ("Neither", "#9aa5b1"), 1: ("Praise", "#2a7f9e")}
MOST_BARS = 40
LONGEST = 40  # Characters of a label.


def plot_codes(mentions: Mentions, codebook: Codebook, base: int, ax: Axes | None) -> Axes:
    require_matplotlib()
    from matplotlib import pyplot

    counts = np.zeros((len(codebook), len(TONES)), int)
    np.add.at(counts, (columns_of(mentions, codebook), mentions["tone"] + 1), 1)
    last = [code.role != "theme" for code in codebook]
    order = np.lexsort([-counts.sum(1), last])[:MOST_BARS]
    shares, places = 100 * counts[order] / max(base, 1), np.arange(len(order))
    ax = ax or pyplot.subplots(figsize=(8, 1.3 + 0.3 * len(order)), layout="constrained")[1]
    for (name, colour), part, end in zip(TONES.values(), shares.T, shares.cumsum(1).T, strict=True):
        ax.barh(places, part, left=end - part, color=colour, label=name if part.any() else None)
    for place, total in enumerate(shares.sum(1)):
        ax.text(total, place, f" {total:.0f}%", va="center")
    ax.set_yticks(places, [_short(codebook[i].label) for i in order], parse_math=False)
    ax.set_ylim(len(order), -1)
    ax.set_xlabel(f"% of {base:,} answers")
    ax.spines[["top", "right"]].set_visible(False)
    if len(order) < len(codebook):
        ax.set_title(f"The largest {len(order)} of {len(codebook)} codes", loc="left")
    if mentions["tone"].any():
        ax.legend(frameon=False, loc="lower right")
    return ax


def plot_map(block: Block, meaning: Meaning, given: Flags, ax: Axes | None) -> Axes:
    """t-SNE of the answers, whose `given` codes colour them."""
    from sklearn.manifold import TSNE

    require_matplotlib()
    if len(block) < 3:
        raise ValueError("A map needs at least three different answers.")
    vectors = np.add.reduceat(meaning.space.clauses(block), block.bounds[:-1])[:MOST_POINTS]
    quick = {"angle": 1.0, "max_iter": 500}  # The defaults draw the same, far more slowly.
    perplexity = min(30, (len(vectors) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, metric="cosine", random_state=0, **quick)
    names = list(map(_short, meaning.codebook.labels))
    ax = plot_clusters(tsne.fit_transform(vectors), given[:MOST_POINTS], names=names, ax=ax)
    ax.set(xticks=[], yticks=[])
    legend: Any = ax.get_legend()
    legend.get_texts()[-1].set_text(f"No code  ({(~given[:MOST_POINTS].any(1)).sum():,})")
    ax.set_title(f"{len(vectors):,} different answers. Those that are alike lie close.", loc="left")
    return ax


def _short(label: str) -> str:
    return label if len(label) <= LONGEST else f"{label[: LONGEST - 1]}…"
