"""The one form of matrix that hashers and co-clusterers work on."""

from typing import Any

import numpy as np
from scipy import sparse


def nonnegative_csr(
    X: Any, estimator: Any = None, reset: bool = True, keep_bool: bool = False
) -> sparse.csr_array:
    """Validate `X` and copy it into sorted CSR, without stored zeros or repeated cells."""
    if estimator is not None or not (sparse.issparse(X) and X.ndim == 2 and X.dtype.kind != "c"):
        X = _validated(X, estimator, reset)
    X = sparse.csr_array(X, dtype=bool if keep_bool and X.dtype == bool else np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    valid = (X.data > 0) & (X.data < np.inf)
    if not valid.all():
        cell = valid.argmin()
        row = np.searchsorted(X.indptr, cell, side="right") - 1
        kind = "Negative values" if X.data[cell] < 0 else "NaN or infinity"
        raise ValueError(
            f"{kind} in data: row {row}, column {X.indices[cell]} (counting from 0) holds "
            f"{X.data[cell]:g}. Pass counts, weights or zeros and ones."
        )
    return X


def _validated(X: Any, estimator: Any, reset: bool) -> Any:
    from sklearn.utils.validation import check_array, validate_data

    options: dict[str, Any] = {"accept_sparse": "csr", "ensure_all_finite": False}
    if estimator is None:
        return check_array(X, ensure_min_samples=0, ensure_min_features=0, **options)
    return validate_data(estimator, X, reset=reset, **options)
