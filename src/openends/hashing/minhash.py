"""MinHash signatures of sets."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state

from openends.compiled import in_threads, kernel, spans
from openends.hashing.sets import Analyzer, Sets, as_rows, count, to_sets

EMPTY = np.uint32(2**32 - 1)  # Fills the signature of a row that holds nothing.
CHUNK = 2048  # Rows that a thread takes at a time.


class Hasher(TransformerMixin, BaseEstimator):
    """What the hashers share: their keys, their tags and their way with Dask collections."""

    n_hashes: int
    random_state: Any

    def _draw_keys(self) -> None:
        if self.n_hashes < 1:
            raise ValueError(f"n_hashes must be 1 or more, not {self.n_hashes}.")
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


def is_dask(X: Any) -> bool:
    return hasattr(X, "map_partitions")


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


def draw_keys(n_hashes: int, random_state: Any) -> NDArray[np.uint64]:
    """One random key for each slot. RandomState's stream is frozen, so these never change."""
    return check_random_state(random_state).randint(0, 2**64, n_hashes, np.uint64)


def minhash(sets: Sets, keys: NDArray[np.uint64], out: NDArray[np.uint32]) -> None:
    """Fill `out` with each set's least a·x + b modulo 2³², where a key gives an odd a and b.

    That is a bijection of elements that are already well mixed, so each is as likely to win.
    """
    a, b = keys.astype(np.uint32) | np.uint32(1), (keys >> np.uint64(32)).astype(np.uint32)
    _minhash(sets.starts, sets.elements, a, b, out)


@kernel
def _minhash(
    starts: NDArray[np.int64],
    elements: NDArray[np.uint64],
    a: NDArray[np.uint32],
    b: NDArray[np.uint32],
    out: NDArray[np.uint32],
) -> None:
    for row in range(len(out)):
        for slot in range(len(a)):
            out[row, slot] = EMPTY
        last = starts[row + 1] - 1
        for at in range(starts[row], last + 1, 4):  # Four at a time spare loads and stores.
            w, x = np.uint32(elements[at]), np.uint32(elements[min(at + 1, last)])
            y, z = np.uint32(elements[min(at + 2, last)]), np.uint32(elements[min(at + 3, last)])
            for slot in range(len(a)):
                m, c = a[slot], b[slot]
                first = min(np.uint32(m * w + c), np.uint32(m * x + c))
                second = min(np.uint32(m * y + c), np.uint32(m * z + c))
                out[row, slot] = min(out[row, slot], min(first, second))
