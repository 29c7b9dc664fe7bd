"""Hashes lists of Python strings where they lie, through CPython's stable C interface.

Joining or encoding the tokens in Python first would cost more than all the rest of MinHash.
"""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from openends.compiled import kernel
from openends.hashing.mixing import GOLDEN, mix

_LOW_BYTES = np.array([2 ** (8 * n) - 1 for n in range(9)], np.uint64)
_WORD, _FAILED = np.uintp(8), ~np.uintp(0)

_address = types.intp
_list_size: Any = types.ExternalFunction("PyList_Size", types.intp(_address))
_list_item: Any = types.ExternalFunction("PyList_GetItem", _address(_address, types.intp))
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())
_utf8: Any = types.ExternalFunction(
    "PyUnicode_AsUTF8AndSize", types.CPointer(types.uint64)(_address, _address)
)


def hash_tokens(rows: list[Collection[Any]]) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
    """Return where each row starts, and a hash of each token. Other tokens count as their `str`."""
    starts = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows)), out=starts[1:])
    out, size = np.empty(starts[-1], np.uint64), np.empty(1, np.uintp)
    tails = np.empty(np.diff(starts).max(initial=0), np.uint64)

    def attempt(lists: list[Any]) -> bool:
        return _hash_lists(id(lists), starts, size, size.ctypes.data, tails, out)

    if not (
        attempt(rows)
        or attempt(list(map(list, rows)))
        or attempt([list(map(_as_text, row)) for row in rows])
    ):
        raise ValueError("The token lists changed while they were being hashed.")
    return starts, out


def _as_text(token: Any) -> str:
    return str(token).encode(errors="backslashreplace").decode()


@partial(kernel, nogil=False)  # With the GIL, no object changes or goes while it is read.
def _hash_lists(
    rows: int,
    starts: NDArray[np.int64],
    size: NDArray[np.uintp],
    size_address: int,
    tails: NDArray[np.uint64],
    out: NDArray[np.uint64],
) -> bool:
    """Return False at the first row that is no list, or token that is no valid string."""
    for number in range(len(starts) - 1):
        row, hashes = _list_item(rows, number), out[starts[number] : starts[number + 1]]
        if _list_size(row) != len(hashes):
            _clear_error()
            return False
        for at in range(len(hashes)):
            size[0] = _FAILED
            words = _utf8(_list_item(row, at), size_address)
            n_bytes = size[0]
            if n_bytes == _FAILED:
                _clear_error()
                return False
            # The text is aligned and ends in a NUL, so the word that holds the NUL can be read.
            # Under 16 bytes nothing branches on the length, which no processor could predict.
            state = words[0] & _LOW_BYTES[min(n_bytes, _WORD)]
            if n_bytes >= 16:
                for word in range(1, np.intp(n_bytes // _WORD)):
                    state = mix(state) ^ words[word]
            hashes[at] = state + n_bytes * GOLDEN + GOLDEN
            tails[at] = words[n_bytes // _WORD] & _LOW_BYTES[n_bytes % _WORD]
        for at in range(len(hashes)):  # Apart from the calls, this runs on vectors.
            hashes[at] = mix(mix(hashes[at]) ^ tails[at])
    return True
