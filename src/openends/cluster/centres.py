"""What k-means and k-medoids share beyond the assignment step."""

from collections.abc import Callable
from math import inf
from numbers import Integral, Real

from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags

from openends.cluster.assignment import Budget
from openends.cluster.base import NEOClustering
from openends.parameters import check_number


class CentreClustering(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, NEOClustering
):
    """A local search for centres, from one start or from several."""

    apart: bool | str
    init: ArrayLike | None
    n_init: int | str
    max_iter: int
    tol: float

    def transform(self, X: ArrayLike) -> NDArray:
        """The dissimilarity of each point to each centre."""
        rows = self._new_rows(X)
        return self._costs(rows).T.astype(rows.dtype)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def _search_budget(self, budget: Budget) -> Budget:
        """The objective can often be lowered by putting two centres on one dense cluster."""
        apart = self.alpha == "auto" if self.apart == "auto" else self.apart
        return budget._replace(extra=0.0) if apart and budget.covered else budget

    def _best_run(self, run: Callable[[], tuple[NDArray, float, int]], cheap: int) -> NDArray:
        """`run` gives centres, objective and iterations. `cheap` of them take next to no time."""
        starts = min(max(cheap, 1), 10) if isinstance(self.n_init, str) else self.n_init
        runs = (run() for _ in range(starts if self.init is None else 1))
        centres, _, self.n_iter_ = min(runs, key=lambda result: result[1])
        return centres

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.apart not in (True, False, "auto"):
            raise ValueError(f"apart must be True, False or 'auto'. Got {self.apart!r}.")
        check_number("n_init", self.n_init, Integral, 1, inf, "auto")
        check_number("max_iter", self.max_iter, Integral, 1, inf)
        check_number("tol", self.tol, Real, 0, inf)
