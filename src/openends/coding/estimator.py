"""What scikit-learn expects of a coder, in terms of what a coder does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Codebook
from openends.coding.examples import Examples, by_row
from openends.coding.reading.corpus import Answers, corpus_of
from openends.coding.settings import Settings
from openends.lazy import is_dask


class Estimator(Settings, ABC):
    """Tables of answers × codes are DataFrames with the answers' index, if those have one."""

    @property
    @abstractmethod
    def codebook_(self) -> Codebook: ...

    @abstractmethod
    def fit(self, answers: Answers, examples: Examples | None = None) -> Self: ...

    @abstractmethod
    def predict(self, answers: Answers) -> Flags: ...

    @abstractmethod
    def odds(self, answers: Answers) -> tuple[Floats, Floats]: ...

    def fit_predict(self, answers: Answers, examples: Examples | None = None) -> Flags:
        corpus = answers if is_dask(answers) else corpus_of(answers)
        return self.fit(corpus, examples).predict(corpus)

    def predict_proba(self, answers: Answers) -> Any:
        """The chance that each answer has each code. A row need not sum to 1."""
        corpus = corpus_of(answers)
        return self._labelled(self.odds(corpus)[1], corpus.index)

    def transform(self, answers: Answers) -> Any:
        """The chances, as features for another model."""
        corpus = corpus_of(answers)
        wanted = getattr(self, "_sklearn_output_config", {}).get("transform") == "pandas"
        index = range(len(corpus)) if wanted and corpus.index is None else corpus.index
        return self._labelled(self.odds(corpus)[1], index)

    def fit_transform(self, answers: Answers, y: object = None) -> Any:
        """`y` is ignored. Within a pipeline it is the target of a later step, and not codes."""
        corpus = corpus_of(answers)
        return self.fit(corpus).transform(corpus)

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas", `transform` gives a DataFrame for any answers."""
        if transform not in (None, "default", "pandas"):
            raise ValueError(f"transform must be default or pandas, not {transform!r}.")
        if transform:
            self._sklearn_output_config = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(self.codebook_.labels, object)

    def score(self, answers: Answers, examples: Examples) -> float:
        """The mean F1 of the codes that the examples have, on the rows that they cover."""
        corpus, book = corpus_of(answers), self.codebook_
        coded = by_row(examples, len(corpus), book)
        truth = np.zeros((len(coded), len(book)), bool)
        for row, example in zip(truth, coded.values(), strict=True):
            row[[book.numbers.index(book.find(name).number) for name in example.codes]] = True
        if not truth.any():
            raise ValueError("A score needs at least one example that has a code.")
        found, truth = self.predict(corpus)[list(coded)][:, truth.any(0)], truth[:, truth.any(0)]
        return float(np.mean(2 * (found & truth).sum(0) / (found.sum(0) + truth.sum(0))))

    def _labelled(self, table: Floats, index: Any) -> Any:
        if index is None:
            return table
        import pandas as pd

        return pd.DataFrame(table, index, self.codebook_.labels)
