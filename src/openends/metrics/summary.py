"""All the measures at once."""

import numpy as np

from openends.metrics.covers import Cover, read_covers
from openends.metrics.information import is_partition, nmi, overlapping_nmi
from openends.metrics.matching import average_f1, matched_f1, purity
from openends.metrics.pairs import PairTally


def coverage(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """The share of all items that are in some found cluster."""
    covers = read_covers(truth, found, n_items)
    return float(np.count_nonzero(np.diff(covers.found.indptr)) / max(covers.n_items, 1))


def compare(truth: Cover, found: Cover, *, n_items: int | None = None) -> dict[str, float]:
    """Every measure of agreement, by name. "nmi" is there only for two partitions."""
    covers = read_covers(truth, found, n_items)
    tally = PairTally(covers, by_item=True)
    scores = {measure.__name__: measure(*covers) for measure in (average_f1, matched_f1, purity)}
    if all(map(is_partition, covers)):
        scores["nmi"] = nmi(*covers)
    for variant in ("lfk", "mgh"):
        scores[f"overlapping_nmi_{variant}"] = overlapping_nmi(*covers, variant=variant)
    for family, parts in (("pairwise", tally.pairwise()), ("bcubed", tally.bcubed())):
        scores |= {f"{family}_{name}": value for name, value in parts._asdict().items()}
    return scores | {"omega": tally.omega(), "coverage": coverage(*covers)}
