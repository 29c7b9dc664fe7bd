"""What a coder is told before it is fitted."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self

from openends.coding.codebook import Codebook
from openends.coding.discovery.engines import ENGINES
from openends.coding.reading.reader import Cache

MOST_CODES = 500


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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"A coder has no setting {min(unknown)!r}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        text = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(None, TargetTags(required=False), input_tags=text)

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

    def _given_codebook(self) -> Codebook | None:
        if (given := self.codebook) is None:
            return None
        if isinstance(given, str | os.PathLike):
            raise ValueError("codebook must be a list of labels or a Codebook, not a file's name.")
        codebook = given if isinstance(given, Codebook) else Codebook.from_labels(map(str, given))
        if not 0 < len(codebook) <= MOST_CODES:
            raise ValueError(f"The codebook has {len(codebook)} codes. Give 1 to {MOST_CODES}.")
        return codebook
