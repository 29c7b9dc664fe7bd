"""The hashers, as scikit-learn transformers that also take Dask collections."""

from collections.abc import Iterator
from math import inf
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from openends.compiled import in_threads, spans
from openends.hashing.matrix import nonnegative_csr
from openends.hashing.minhash import CHUNK, draw_keys, minhash
from openends.hashing.sets import Analyzer, as_rows, count, to_sets
from openends.hashing.weighted import WEIGHTED_CHUNK, icws, red_green
from openends.lazy import is_dask
from openends.parameters import check_number


class Hasher(TransformerMixin, BaseEstimator):
    """What the hashers share: their keys, their tags and their way with Dask collections."""

    n_hashes: int
    random_state: Any

    def _draw_keys(self) -> None:
        check_number("n_hashes", self.n_hashes, Integral, 1, inf)
        self.keys_ = draw_keys(self.n_hashes, self.random_state)

    def transform(self, X: Any) -> Any:
        """Return n × n_hashes signatures of type uint32.

        A Dask Series or DataFrame gives a lazy Dask DataFrame with the same index.
        """
        if not is_dask(X):
            return self._signatures(X)
        import pandas as pd

        meta = pd.DataFrame(np.empty((0, self.n_hashes), np.uint32), X._meta.index).add_prefix("h")
        return X.map_partitions(_partition_signatures, self, list(meta.columns), meta=meta)

    def _signatures(self, X: Any) -> NDArray[np.uint32]:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _partition_signatures(partition: Any, hasher: Hasher, columns: list[str]) -> Any:
    import pandas as pd

    signatures = hasher._signatures(partition if len(partition) else [])
    return pd.DataFrame(signatures, partition.index, columns)


class MinHasher(Hasher):
    """Signatures whose share of equal slots estimates Jaccard similarity, without bias.

    A row's signature depends only on its set and the seed, never on the other rows.

    Parameters
    ----------
    n_hashes : int, default=128
        Slots in a signature. The estimate of J has variance J(1 − J) / n_hashes.
    random_state : int, RandomState or None, default=0
    analyzer : callable, optional
        Splits a text into tokens. With it, the rows are texts, or a DataFrame of texts.

    Examples
    --------
    >>> a, b = MinHasher().fit_transform([["red", "green"], ["green", "red", "red"]])
    >>> float((a == b).mean())
    1.0
    """

    def __init__(
        self, n_hashes: int = 128, random_state: Any = 0, analyzer: Analyzer | None = None
    ) -> None:
        self.n_hashes = n_hashes
        self.random_state = random_state
        self.analyzer = analyzer

    def fit(self, X: Any = None, y: None = None) -> Self:
        """Draw the hash functions. Of `X`, only the width of a matrix is kept."""
        self._draw_keys()
        if not (X is None or self.analyzer or is_dask(X) or isinstance(X, Iterator)):
            as_rows(X, estimator=self)
        return self

    def _signatures(self, X: Any) -> NDArray[np.uint32]:
        keys = self.keys_
        rows = as_rows(X, self.analyzer, self, reset=False)
        out = np.empty((count(rows), self.n_hashes), np.uint32)
        in_threads(lambda at: minhash(to_sets(rows[at]), keys, out[at]), spans(len(out), CHUNK))
        return out


class WeightedMinHasher(Hasher):
    """Signatures whose share of equal slots estimates Σ min(x, y) / Σ max(x, y), without bias.

    Signatures are comparable only when method, seed and bounds are the same.

    Parameters
    ----------
    n_hashes : int, default=128
    random_state : int, RandomState or None, default=0
    method : {"icws", "red-green"}, default="icws"
        "icws" (Ioffe 2010) costs the same for every nonzero, however sparse the row.
        "red-green" (Shrivastava 2016) takes Σ bounds / Σ row draws for a slot, however long
        the row, so it is the faster on dense rows such as histograms.
    bounds : float or array of shape (n_features,), optional
        For "red-green": the most that each column will ever hold. By default, its most in `fit`.

    Attributes
    ----------
    bounds_ : array of shape (n_features,), for "red-green"
    """

    def __init__(
        self,
        n_hashes: int = 128,
        random_state: Any = 0,
        method: str = "icws",
        bounds: ArrayLike | None = None,
    ) -> None:
        self.n_hashes = n_hashes
        self.random_state = random_state
        self.method = method
        self.bounds = bounds

    def fit(self, X: Any, y: None = None) -> Self:
        """Draw the hash functions and, for "red-green", fix the bounds."""
        if self.method not in ("icws", "red-green"):
            raise ValueError(f"method must be 'icws' or 'red-green', not {self.method!r}.")
        self._draw_keys()
        if not is_dask(X):
            X = nonnegative_csr(X, self)
        if self.method == "red-green":
            bounds = self.bounds
            if bounds is None:
                bounds = X.max().compute() if is_dask(X) else X.max(axis=0).toarray().ravel()
            self.bounds_ = np.broadcast_to(np.asarray(bounds, float), X.shape[1]).copy()
        return self

    def _signatures(self, X: Any) -> NDArray[np.uint32]:
        keys = self.keys_
        if isinstance(X, list) and not X:
            return np.empty((0, self.n_hashes), np.uint32)
        X = nonnegative_csr(X, self, reset=False)
        out = np.empty((X.shape[0], self.n_hashes), np.uint32)
        if self.method == "icws":
            chunks = spans(len(out), WEIGHTED_CHUNK)
            in_threads(lambda at: icws(to_sets(X[at]), keys, out[at]), chunks)
        else:
            red_green(X, self.bounds_, keys, out)
        return out
