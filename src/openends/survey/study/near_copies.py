"""Long answers that several respondents gave in nearly the same words: pasted text, or bots."""

from __future__ import annotations

import string

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MIN_WORDS = 12
"""Shorter answers are often the same by chance."""
THRESHOLD = 0.68
"""The Jaccard similarity of word pairs. One word changed in twelve leaves 0.69."""
COLUMNS = 2**31 - 1
CHUNK = 50_000
UNSPACED = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2})"


def find(texts: pa.Array, boxes: NDArray[np.int32]) -> NDArray[np.int32]:
    """For each distinct answer, the first of its group of near copies, or -1."""
    parts = [_word_pairs(texts[at : at + CHUNK]) for at in range(0, len(texts) or 1, CHUNK)]
    sizes, pairs = map(np.concatenate, zip(*parts, strict=True))
    del parts
    long = np.flatnonzero(sizes)
    groups = np.full(len(texts) + 1, -1, np.int32)  # The empty box, -1, reads the last.
    groups[long] = long
    long, pairs = _suspects(long, sizes, pairs)
    if len(long):
        from scipy.sparse import csr_array

        from openends.hashing import near_copies

        starts = np.append(0, sizes[long].cumsum())
        matrix = csr_array((np.ones(len(pairs), bool), pairs, starts), (len(long), COLUMNS))
        labels = near_copies(matrix, THRESHOLD)
        copied = long[labels >= 0]
        _, first, group = np.unique(labels[labels >= 0], return_index=True, return_inverse=True)
        groups[copied] = copied[first[group]]
    # One respondent who repeats an answer in a second box has copied nobody.
    given = np.sort(groups[boxes], axis=0)
    given[1:][given[1:] == given[:-1]] = -1
    people = np.bincount(given[given >= 0], minlength=len(groups))
    return np.where(people[groups] > 1, groups, -1)[:-1]


def _suspects(long: NDArray, sizes: NDArray, pairs: NDArray) -> tuple[NDArray, NDArray]:
    """The texts that share enough of their pairs with others to be a near copy, with those pairs.

    Most surveys have none, and so never load the search. Each round leaves fewer to share with.
    """
    while len(long):
        own = ~pd.Series(pairs).duplicated(keep=False).to_numpy()
        lengths = sizes[long]
        kept = np.add.reduceat(own, lengths.cumsum() - lengths) <= (1 - THRESHOLD) * lengths + 1e-9
        long, pairs = long[kept], pairs[kept.repeat(lengths)]
        if kept.mean() > 0.9:
            break
    return long, pairs


def _word_pairs(texts: pa.Array) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """How many pairs of neighbouring words each long text has, and a hash of each pair."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring_regex(texts, UNSPACED, r" \1 ")
    lists = pc.utf8_split_whitespace(texts)
    words = pc.dictionary_encode(lists.flatten())
    vocabulary = pc.utf8_lower(pc.utf8_trim(words.dictionary, string.punctuation))
    vocabulary, indices = vocabulary.to_numpy(zero_copy_only=False), words.indices.to_numpy()
    is_word = (vocabulary != "")[indices]
    hashes = pd.util.hash_array(vocabulary, categorize=False)[indices[is_word]]
    owners = lists.value_parent_indices().to_numpy()[is_word]
    is_long = np.bincount(owners, minlength=len(texts)) >= MIN_WORDS
    kept = (owners[1:] == owners[:-1]) & is_long[owners[1:]]
    pairs = (hashes[:-1][kept] * np.uint64(31) + hashes[1:][kept]) % np.uint64(COLUMNS)
    return np.bincount(owners[1:][kept], minlength=len(texts)), pairs.astype(np.int32)
