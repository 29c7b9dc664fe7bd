"""Seeds of co-clusters: rows that fall into one bucket of a locality-sensitive hash."""

from typing import Any

import numpy as np
from scipy import sparse

from openends import progress
from openends.cocluster.blocks import Blocks, as_sets, fingerprints
from openends.cocluster.incidence import Incidence
from openends.compiled import spans
from openends.hashing.lsh import band_keys
from openends.hashing.minhash import draw_keys, minhash
from openends.hashing.sets import to_sets

_BANDS = 16  # Hashed together.


def find_seeds(
    ones: Incidence, n_bands: int, key_length: int, share: float, random_state: Any
) -> Blocks:
    """Return buckets of two rows or more, with the columns that `share` of their rows have.

    A bucket's rows have the same `key_length` MinHashes, so they all have the columns that won
    those. Of seeds with equal columns, only the one with most rows is kept. The largest is first.
    """
    keys = draw_keys(n_bands * key_length, random_state).reshape(n_bands, key_length)
    sets, parts = to_sets(ones.sets), []
    for bands in spans(n_bands, _BANDS):
        progress.report("Hashing rows", bands.start, n_bands)
        signatures = np.empty((ones.shape[0], keys[bands].size), np.uint32)
        minhash(sets, keys[bands].ravel(), signatures)
        buckets = _buckets(band_keys(signatures, len(keys[bands]), key_length))
        parts.append(_one_per_columns(Blocks(buckets, ones.shared_by_each(buckets, share))))
    return _one_per_columns(Blocks.join(parts))


def _buckets(keys: np.ndarray) -> sparse.csr_array:
    order = np.argsort(keys.ravel())
    held = keys.ravel()[order]
    firsts = np.flatnonzero(np.append(True, held[1:] != held[:-1]))
    lengths = np.diff(firsts, append=len(held))
    keep = (lengths > 1) & (held[firsts] != 0)
    return as_sets(lengths[keep], order[np.repeat(keep, lengths)] // keys.shape[1], len(keys))


def _one_per_columns(seeds: Blocks) -> Blocks:
    order = np.argsort(-seeds.areas, kind="stable")
    firsts = np.unique(fingerprints(seeds.columns)[order], return_index=True)[1]
    return seeds[order[np.sort(firsts)]]
