"""Arrays that NumPy and SciPy have saved."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from openends.formats.cells import first_bytes
from openends.formats.matrix_market import is_matrix_market, read_matrix_market


def read_array(path: Path, key: str) -> Any:
    """The array in a file that holds one, or else None. Of several, the one called `key`."""
    start = first_bytes(path)
    if is_matrix_market(path):
        return read_matrix_market(path)
    if not start.startswith(b"\x93NUMPY") and path.suffix.lower() != ".npz":
        return None
    try:
        if isinstance(X := np.load(path, mmap_mode="r"), np.lib.npyio.NpzFile):
            with X as arrays:
                name = arrays.files[0] if len(arrays) == 1 else key
                X = sparse.load_npz(path) if "format" in arrays else arrays[name]
        if X.ndim not in (1, 2) or not X.shape[0] or X.dtype.kind not in "biuf":
            raise ValueError
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        raise ValueError(
            f"{path.name} holds no table of numbers. Save one array in it, or call one {key}."
        ) from error
    return X
