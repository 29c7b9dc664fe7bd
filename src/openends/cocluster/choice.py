"""The co-clusterers by name, and the one to take when the user names none."""

from scipy import sparse

from openends.cocluster.base import CoClusterer
from openends.cocluster.blockvalue import BlockValueDecomposition
from openends.cocluster.crossassociations import CrossAssociations
from openends.cocluster.hbl import HBLCoClust
from openends.cocluster.information import InformationTheoreticCoclustering
from openends.cocluster.lsh import LSHCoclustering
from openends.cocluster.patterns import OverlappingPatternSearch
from openends.cocluster.trawling import Trawling

NEED_A_NUMBER = {
    "lsh": LSHCoclustering,
    "information": InformationTheoreticCoclustering,
    "block-values": BlockValueDecomposition,
}
FIND_THE_NUMBER = {"hbl": HBLCoClust, "trawling": Trawling, "cross-associations": CrossAssociations}


def choose(
    X: sparse.csr_array,
    method: str = "patterns",
    n_clusters: int | None = None,
    words: bool = False,
) -> CoClusterer:
    """Return an unfitted co-clusterer. `words` says that `X` counts the words of short texts.

    Such texts are too sparse to show how many groups they have. There, and for the methods that
    need a number, it is the cube root of the number of rows unless it is given.
    """
    if method in FIND_THE_NUMBER:
        if n_clusters:
            raise ValueError(f"{method} finds the number of co-clusters itself. Leave it out.")
        return FIND_THE_NUMBER[method]()
    k = n_clusters or min(max(round(X.shape[0] ** (1 / 3)), 2), 50)
    if method in NEED_A_NUMBER:
        return NEED_A_NUMBER[method](k)
    if words:
        return OverlappingPatternSearch(BlockValueDecomposition(k))
    return OverlappingPatternSearch(n_clusters=n_clusters)
