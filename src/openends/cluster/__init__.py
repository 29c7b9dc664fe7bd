"""Clustering in which a point may belong to several clusters, or to none."""

from openends.cluster.baseline import RandomClusters
from openends.cluster.kmeans import NEOKMeans
from openends.cluster.kmedoids import NEOKMedoids
from openends.cluster.nmf import OverlappingNMF
from openends.cluster.plot import plot_clusters

__all__ = ["NEOKMeans", "NEOKMedoids", "OverlappingNMF", "RandomClusters", "plot_clusters"]
