"""Clustering in which a point may belong to several clusters, or to none."""

from typing import TYPE_CHECKING

from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.cluster.baseline import RandomClusters
    from openends.cluster.kmeans import NEOKMeans
    from openends.cluster.kmedoids import NEOKMedoids
    from openends.cluster.nmf import OverlappingNMF
    from openends.cluster.plot import plot_clusters

__all__ = ["NEOKMeans", "NEOKMedoids", "OverlappingNMF", "RandomClusters", "plot_clusters"]
__getattr__ = on_first_use(
    __name__,
    baseline=["RandomClusters"],
    kmeans=["NEOKMeans"],
    kmedoids=["NEOKMedoids"],
    nmf=["OverlappingNMF"],
    plot=["plot_clusters"],
)
