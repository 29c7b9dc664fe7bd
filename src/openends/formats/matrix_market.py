"""Matrix Market files."""

from pathlib import Path

import numpy as np
from scipy import io, sparse

from openends.formats import limits
from openends.formats.cells import first_bytes


def is_matrix_market(path: Path) -> bool:
    return b"%%matrixmarket" in first_bytes(path)[:32].lower()


def read_matrix_market(path: Path) -> sparse.csr_array:
    """Read a nonnegative matrix. Its stated size is checked before any room is made for it."""
    try:
        n_rows, n_columns, entries, _, field, _ = io.mminfo(path)
    except (ValueError, OverflowError) as error:
        raise _damaged(path, error) from error
    limits.check(path, "rows", max(n_rows, n_columns))
    limits.check(path, "cells", entries)
    if field == "complex" or entries > 2 * path.stat().st_size:
        raise _damaged(path, "complex values" if field == "complex" else "it ends early")
    try:
        X = sparse.coo_array(io.mmread(path), dtype=float)
    except (ValueError, OverflowError) as error:
        raise _damaged(path, error) from error
    if (bad := ~((X.data >= 0) & (X.data < np.inf))).any():
        at = bad.argmax()
        raise ValueError(
            f"{path.name} has {X.data[at]:g} in row {X.row[at] + 1:,}, column {X.col[at] + 1:,}. "
            "Values must be finite and not negative."
        )
    X.eliminate_zeros()
    return X.tocsr()


def _damaged(path: Path, cause: object) -> ValueError:
    return ValueError(
        f"{path.name} is not a Matrix Market file that can be read ({str(cause).rstrip('.')}). "
        "Correct it or export it again."
    )
