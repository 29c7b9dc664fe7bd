"""What a coder is told before it is fitted."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self

from openends.coding.codebook import Codebook
from openends.coding.discovery.engines import ENGINES
from openends.coding.reading.reader import Cache

MOST_CODES = 500  # By meaning.
MOST_NAMES = 5000
KINDS = ("auto", "themes", "names", "mixed")


@dataclass(eq=False)
class Settings:
    """They follow scikit-learn's protocol, without the second that its import takes."""

    n_codes: int | None = None
    codebook: Codebook | Iterable[str] | None = None
    question: str | None = None
    encoder: Any = None
    overlap: float | None = None
    outliers: float | None = None
    engine: Any = None
    cache: Cache = None
    random_state: int = 0
    kind: str = "auto"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return self._as_estimator().get_params(deep)

    def set_params(self, **params: Any) -> Self:
        vars(self).update(vars(self._as_estimator().set_params(**params)))
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        text = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(None, TargetTags(required=False), TransformerTags(), input_tags=text)

    def _own(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Settings)}

    def _as_estimator(self) -> Any:
        from sklearn.base import BaseEstimator

        return type(type(self).__name__, (BaseEstimator, Settings), {})(**self._own())

    def _check(self) -> None:
        count = self.n_codes
        if count is not None and not (isinstance(count, Integral) and 0 < count <= MOST_CODES):
            raise ValueError(
                f"The number of codes (n_codes) must be from 1 to {MOST_CODES}, not {count!r}."
            )
        if count is not None and self.codebook is not None:
            raise ValueError("Give a number of codes to discover or a codebook, not both.")
        if self.overlap is not None and not self.overlap >= 0:
            raise ValueError(f"overlap must be 0 or more, not {self.overlap!r}.")
        if self.outliers is not None and not 0 <= self.outliers < 1:
            raise ValueError(f"outliers must be a share from 0 up to 1, not {self.outliers!r}.")
        if isinstance(self.engine, str) and self.engine not in ENGINES:
            raise ValueError(f"engine must be one of {', '.join(ENGINES)}, not {self.engine!r}.")
        if self.kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}.")

    def _given_codebook(self) -> Codebook | None:
        if (given := self.codebook) is None:
            return None
        if isinstance(given, str | os.PathLike):
            raise ValueError("codebook must be a list of labels or a Codebook, not a file's name.")
        codebook = given if isinstance(given, Codebook) else Codebook.from_labels(map(str, given))
        if not 0 < len(codebook) <= MOST_NAMES:
            raise ValueError(
                f"The codebook has {len(codebook)} codes. "
                f"Give 1 to {MOST_CODES}, or up to {MOST_NAMES} names."
            )
        return codebook
