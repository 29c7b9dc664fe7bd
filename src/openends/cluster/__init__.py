"""Clustering in which a point may belong to several clusters, or to none."""

from openends.cluster.kmedoids import NEOKMedoids

__all__ = ["NEOKMedoids"]
