"""Locality-sensitive hashing: rows that agree on a whole band of slots are candidates."""

import itertools
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from openends.compiled import in_threads, kernel, spans
from openends.hashing.minhash import CHUNK, EMPTY
from openends.hashing.mixing import GOLDEN, mix
from openends.ragged import ranges

MAX_PAIRS = 20_000_000
_BATCH = 1 << 18  # Candidate pairs held at a time.


def choose_bands(threshold: float, n_hashes: int = 128, recall: float = 0.95) -> tuple[int, int]:
    """Return the (bands, rows) with fewest false candidates that reach `recall` at `threshold`.

    >>> choose_bands(0.8)
    (18, 7)
    """
    if not 0 < threshold <= 1:
        raise ValueError(f"threshold must be above 0 and at most 1, not {threshold}.")
    for rows in range(n_hashes, 0, -1):
        bands = n_hashes // rows
        if 1 - (1 - threshold**rows) ** bands >= recall:
            return bands, rows
    raise ValueError(
        f"{n_hashes} hashes cannot find a share of {recall} of the pairs at a threshold of "
        f"{threshold}. Raise n_hashes or threshold, or lower recall."
    )


class LSHIndex:
    """A banded index of MinHash signatures, plain or weighted. Rows are numbered as added.

    Parameters
    ----------
    threshold : float, default=0.8
    n_hashes : int, default=128
        The length of the signatures.
    recall : float, default=0.95
        The chance of finding a pair exactly at the threshold. Closer pairs are found more often.

    Attributes
    ----------
    bands, rows : int
        A pair of similarity J is a candidate with probability 1 − (1 − J ** rows) ** bands.
    """

    def __init__(self, threshold: float = 0.8, n_hashes: int = 128, recall: float = 0.95) -> None:
        self.n_hashes = n_hashes
        self.bands, self.rows = choose_bands(threshold, n_hashes, recall)
        self._parts = [np.empty((0, self.bands), np.uint64)]
        self._sorted: tuple[NDArray[np.uint64], NDArray[np.intp]] | None = None

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def add(self, signatures: Any) -> Self:
        """Add a batch of signatures. The next query sorts the index again."""
        self._parts.append(self._keys(signatures))
        self._sorted = None
        return self

    def query(self, signatures: Any) -> list[NDArray[np.intp]]:
        """Return, for each signature, the sorted numbers of the rows that share a band with it."""
        if self._sorted is None:
            held = np.concatenate(self._parts).ravel()
            order = np.argsort(held)[np.count_nonzero(held == 0) :]
            self._sorted = held[order], order // self.bands
        held, owners = self._sorted
        keys = self._keys(signatures)
        order = keys.argsort(axis=None)  # In order, the searches stay in the processor's cache.
        starts, ends = (held.searchsorted(keys.take(order), side) for side in ("left", "right"))
        asking, size = np.repeat(order // self.bands, ends - starts), max(len(self), 1)
        hits = np.sort(asking * size + owners[ranges(starts, ends - starts)])
        asking, found = np.divmod(hits[np.diff(hits, prepend=-1) > 0], size)
        bounds = asking.searchsorted(np.arange(len(keys) + 1)).tolist()
        return [found[start:end] for start, end in itertools.pairwise(bounds)]

    def pairs(self, max_pairs: int = MAX_PAIRS) -> NDArray[np.int64]:
        """Return every candidate pair (i, j), i < j, once and in order. None is verified."""
        keys = np.concatenate(self._parts)
        found, total = [], 0
        for batch in candidates(keys, np.empty((len(keys), 0), np.uint8), 0, len(keys)):
            found.append(batch)
            check_pair_count(total := total + len(batch), max_pairs)
        pairs = np.concatenate(found)
        return pairs[np.lexsort(pairs.T[::-1])]

    def _keys(self, signatures: Any) -> NDArray[np.uint64]:
        signatures = np.ascontiguousarray(np.atleast_2d(signatures), np.uint32)
        if signatures.shape[1] != self.n_hashes:
            raise ValueError(
                f"The signatures have {signatures.shape[1]} slots and the index expects "
                f"{self.n_hashes}. Give both the same n_hashes."
            )
        return band_keys(signatures, self.bands, self.rows)


def check_pair_count(found: int, max_pairs: int) -> None:
    if found > max_pairs:
        raise ValueError(
            f"There are more than {max_pairs:,} pairs. Raise max_pairs or threshold, or call "
            "near_copies, which gives groups instead."
        )


def band_keys(signatures: NDArray[np.uint32], bands: int, rows: int) -> NDArray[np.uint64]:
    """Hash each band's number and contents. Empty rows get the key 0, which matches nothing."""
    keys = np.empty((len(signatures), bands), np.uint64)
    _band_keys(signatures, rows, keys)
    return keys


def candidates(
    keys: NDArray[np.uint64], sketches: NDArray[np.uint8], min_equal: int, reach: int
) -> Iterator[NDArray[np.int64]]:
    """Yield batches of pairs that share a key and at least `min_equal` bytes of their sketches.

    In each bucket, a row meets at most the `reach` rows before it.
    """
    n, bands = keys.shape
    previous = np.empty((bands, n), np.int32)

    def chain(some: slice) -> None:
        for band in range(bands)[some]:
            table = np.full(1 << (2 * n).bit_length(), -1, np.int32)
            _chain(np.ascontiguousarray(keys[:, band]), table, previous[band])

    in_threads(chain, spans(bands, 1 if n > CHUNK else bands))
    met = np.full(n, -1, np.int32)
    pairs = np.empty((_BATCH + n, 2), np.int64)
    row = 0
    while True:
        row, found = _walk(previous, sketches, min_equal, reach, row, met, pairs)
        yield pairs[:found].copy()
        if row == n:
            return


@kernel
def _band_keys(signatures: NDArray[np.uint32], rows: int, keys: NDArray[np.uint64]) -> None:
    for row in range(len(keys)):
        for band in range(keys.shape[1]):
            key, common = np.uint64(band + 1), EMPTY
            for slot in range(band * rows, (band + 1) * rows):
                key = key * GOLDEN + signatures[row, slot]
                common &= signatures[row, slot]
            keys[row, band] = np.uint64(0) if common == EMPTY else mix(key)


@kernel
def _chain(keys: NDArray[np.uint64], table: NDArray[np.int32], previous: NDArray[np.int32]) -> None:
    """Link each row to the last one before it with the same key, or to -1."""
    mask = len(table) - 1
    for row in range(len(keys)):
        place = np.int64(keys[row]) & mask
        while table[place] >= 0 and keys[table[place]] != keys[row]:
            place = (place + 1) & mask
        previous[row] = table[place]
        if keys[row]:
            table[place] = row


@kernel
def _walk(
    previous: NDArray[np.int32],
    sketches: NDArray[np.uint8],
    min_equal: int,
    reach: int,
    row: int,
    met: NDArray[np.int32],
    pairs: NDArray[np.int64],
) -> tuple[int, int]:
    """List candidates from `row` on until a batch is full. Return the next row and their count."""
    found = 0
    while row < len(met) and found < _BATCH:
        for band in range(len(previous)):
            other, steps = previous[band, row], 0
            while other >= 0 and steps < reach:
                if met[other] != row:
                    met[other] = row
                    equal = np.int32(0)
                    for slot in range(sketches.shape[1]):
                        equal = np.int32(equal + (sketches[row, slot] == sketches[other, slot]))
                    if equal >= min_equal:
                        pairs[found, 0], pairs[found, 1] = other, row
                        found += 1
                other, steps = previous[band, other], steps + 1
        row += 1
    return row, found
