"""Measures that match found clusters with true classes."""

from scipy import sparse

from openends.metrics.covers import Cover, Covers, read_covers


def average_f1(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """The mean, over true classes, of the best F1 of any cluster: the NEO papers' F1.

    One cluster may serve many classes, so where labels are dense it scores well to put everything
    in every cluster. Report that baseline with it.
    """
    covers = read_covers(truth, found, n_items)
    return float(covers.equal if covers.empty else _f1_table(covers).max(axis=1).mean())


def matched_f1(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """The summed F1 of the best one-to-one matching, over the mean of the two cluster counts.

    So too many clusters cost as much as too few.
    """
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    covers = read_covers(truth, found, n_items)
    if covers.empty:
        return float(covers.equal)
    table = _f1_table(covers)
    k, clusters = table.shape
    gains = table.copy()
    gains.data += 1  # A class may also stay alone, for a gain of 1 + 0.
    choices = sparse.hstack([gains, sparse.eye_array(k)], format="csr")
    choices.indices, choices.indptr = choices.indices.astype("i4"), choices.indptr.astype("i4")
    rows, columns = min_weight_full_bipartite_matching(choices, maximize=True)
    return float((choices[rows, columns] - 1).sum() * 2 / (k + clusters))


def purity(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """The share of memberships that belong to the largest class of their cluster."""
    covers = read_covers(truth, found, n_items)
    if covers.empty:
        return float(covers.equal)
    return float(covers.shared().max(axis=0).sum() / covers.found.nnz)


def _f1_table(covers: Covers) -> sparse.coo_array:
    shared = covers.shared().tocoo()
    sizes = covers.truth.sum(axis=0)[shared.row] + covers.found.sum(axis=0)[shared.col]
    return sparse.coo_array((2 * shared.data / sizes, shared.coords), shape=shared.shape)
