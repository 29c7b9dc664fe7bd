"""A list of answers is a fixed set. The page holds it as one bit an answer, and sends it back."""

from __future__ import annotations

import base64

import numpy as np
from flask import request
from numpy.typing import ArrayLike, NDArray

from openends.review.context import numbers


def packed(ids: ArrayLike) -> str:
    flags = np.bincount(np.asarray(ids, np.intp)) > 0
    return base64.b64encode(np.packbits(flags).tobytes()).decode()


def chosen() -> NDArray[np.intp]:
    """The form's `ids`, or else the set `within` without those to `skip`."""
    if not request.form.get("within"):
        return np.array(numbers("ids"), np.intp)
    flags = np.unpackbits(np.frombuffer(base64.b64decode(request.form["within"]), np.uint8))
    return np.setdiff1d(np.flatnonzero(flags), numbers("skip"), assume_unique=True)
