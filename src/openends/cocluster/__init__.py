"""Co-clusters: rows that belong together, with the columns that make them so."""

from typing import TYPE_CHECKING

from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.cocluster.base import CoClusterer
    from openends.cocluster.blocks import Blocks, TruncatedWarning
    from openends.cocluster.blockvalue import BlockValueDecomposition
    from openends.cocluster.communities import Communities, find_communities
    from openends.cocluster.concepts import formal_concepts
    from openends.cocluster.crossassociations import CrossAssociations
    from openends.cocluster.hbl import HBLCoClust
    from openends.cocluster.information import InformationTheoreticCoclustering
    from openends.cocluster.lsh import LSHCoclustering
    from openends.cocluster.patterns import OverlappingPatternSearch
    from openends.cocluster.ranking import telling_columns
    from openends.cocluster.trawling import Trawling

__all__ = [
    "BlockValueDecomposition",
    "Blocks",
    "CoClusterer",
    "Communities",
    "CrossAssociations",
    "HBLCoClust",
    "InformationTheoreticCoclustering",
    "LSHCoclustering",
    "OverlappingPatternSearch",
    "Trawling",
    "TruncatedWarning",
    "find_communities",
    "formal_concepts",
    "telling_columns",
]
__getattr__ = on_first_use(
    __name__,
    base=["CoClusterer"],
    blocks=["Blocks", "TruncatedWarning"],
    blockvalue=["BlockValueDecomposition"],
    communities=["Communities", "find_communities"],
    concepts=["formal_concepts"],
    crossassociations=["CrossAssociations"],
    hbl=["HBLCoClust"],
    information=["InformationTheoreticCoclustering"],
    lsh=["LSHCoclustering"],
    patterns=["OverlappingPatternSearch"],
    ranking=["telling_columns"],
    trawling=["Trawling"],
)
