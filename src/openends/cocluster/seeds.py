"""Seeds of co-clusters: rows that fall into one bucket of a locality-sensitive hash."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from openends import progress
from openends.cocluster.blocks import Blocks, as_sets, fingerprints, thinned
from openends.cocluster.incidence import Incidence
from openends.compiled import spans
from openends.hashing.lsh import band_keys
from openends.hashing.minhash import draw_keys, minhash
from openends.hashing.sets import to_sets

_BANDS = 16  # Hashed together.
_JUDGES = 128  # The most rows of a bucket that decide on its columns.


def find_buckets(
    ones: Incidence, n_bands: int, key_length: int, share: float, random_state: Any
) -> Iterator[Blocks]:
    """Yield buckets of two rows or more, with the columns that `share` of their rows have.

    A bucket's rows have the same `key_length` MinHashes, so they all have the columns that won
    those.
    """
    keys = draw_keys(n_bands * key_length, random_state).reshape(n_bands, key_length)
    sets = to_sets(ones.sets)
    for bands in spans(n_bands, _BANDS):
        progress.report("Hashing rows", bands.start, n_bands)
        signatures = np.empty((ones.shape[0], keys[bands].size), np.uint32)
        minhash(sets, keys[bands].ravel(), signatures)
        rows = _buckets(band_keys(signatures, len(keys[bands]), key_length))
        yield Blocks(rows, ones.shared_by_each(thinned(rows, _JUDGES), share)).at_least(2, 1)


def distinct(buckets: Iterable[Blocks]) -> Blocks:
    """Of the buckets with equal columns, the one with most rows. The largest is first."""
    return _one_per_columns(Blocks.join(list(map(_one_per_columns, buckets))))


def _buckets(keys: np.ndarray) -> sparse.csr_array:
    """A row's number takes the place of its key's low bits, so that a plain sort finds them."""
    low = np.uint64(len(keys).bit_length())
    held = np.ascontiguousarray(keys.T) >> low << low | np.arange(len(keys), dtype=np.uint64)
    held.sort()
    names = held.ravel() >> low
    firsts = np.flatnonzero(np.append(True, names[1:] != names[:-1]))
    lengths = np.diff(firsts, append=len(names))
    keep = (lengths > 1) & (names[firsts] != 0)
    rows = held.ravel() - (names << low)
    return as_sets(lengths[keep], rows[np.repeat(keep, lengths)], len(keys))


def _one_per_columns(seeds: Blocks) -> Blocks:
    order = np.argsort(-seeds.areas, kind="stable")
    firsts = np.unique(fingerprints(seeds.columns)[order], return_index=True)[1]
    return seeds[order[np.sort(firsts)]]
