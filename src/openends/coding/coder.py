"""The coder: discovers codes or takes them as given, learns from examples, and applies them."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from openends.coding import checking, fitting, partitioned, scaling, searching, storage
from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.codebook import Code, Codebook
from openends.coding.discovery import amending, drafting
from openends.coding.estimator import Estimator
from openends.coding.examples import Examples, by_row
from openends.coding.model import Model
from openends.coding.reading.corpus import Answers, Corpus, corpus_of
from openends.coding.reading.reader import Cache
from openends.coding.result import Coding
from openends.coding.scoring.adjusting import Shift
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.names import Names
from openends.coding.scoring.profile import Profiler
from openends.compiled import serial_blas
from openends.lazy import is_dask

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Coder(Estimator):
    """Gives each answer none, one or several codes.

    Parameters
    ----------
    n_codes : int, optional
        How many codes to discover. There are fewer if the answers say fewer different things.
    codebook : labels or a Codebook, optional
        Apply these codes, and discover none.
    question : str, optional
        What respondents were asked.
    encoder : str or an object with `encode`, optional
        "english", "english-large", "multilingual", "tfidf", a model's name or its folder.
        The default follows the language of the answers.
    overlap : float, optional
        Codes per coded answer, less one. 0 gives no answer two codes.
    outliers : float, optional
        The share of meaningful answers to leave as "other".
    engine : "kmedoids", "kmeans", "nmf", "cocluster" or an estimator, optional
        What discovery clusters with. The default is neo-k-medoids.
    cache : path, optional
        A file that keeps the vectors. Guard it as you do the answers.
    random_state : int
    kind : "auto", "themes", "names" or "mixed"
        Whether to code by meaning or by what is written. The default tells from the answers.

    Attributes
    ----------
    codebook_ : Codebook
    reliability_ : dict
        Cross-validated F1 by code number, for the codes that have examples.
    kind_ : "themes", "names" or "mixed"
    model_name_ : str

    Examples
    --------
    >>> answers = ["Too expensive", "Rude staff, and it costs too much", "no idea"]
    >>> Coder(codebook=["Price", "Staff"]).fit(answers).predict(answers).tolist()
    [[True, False], [True, True], [False, False]]
    """

    @serial_blas()
    def fit(self, answers: Answers, examples: Examples | None = None) -> Coder:
        """Learn the codes. `examples` has, per answer, its codes or None if nobody coded it."""
        self._check()
        corpus = partitioned.head(answers, examples) if is_dask(answers) else corpus_of(answers)
        book = self._given_codebook()
        self._model = fitting.fit(self, corpus, book, by_row(examples, len(corpus), book))
        return self

    def predict(self, answers: Answers) -> Flags:
        """Answers × codes, in codebook order. A Dask column gives a lazy Dask DataFrame."""
        if is_dask(answers):
            return partitioned.predict(self._fitted, answers)
        return self.code(answers).table()

    def code(self, answers: Answers) -> Coding:
        """Each answer's status and codes, with their confidence, evidence and tone."""
        return self._fitted.code(corpus_of(answers))

    @serial_blas()
    def odds(self, answers: Answers, examples: Examples | None = None) -> tuple[Floats, Floats]:
        """Answers × codes: the log-odds above the code's cut-off, and the chance of the code.

        Pass the examples that the coder was taught, and each of their texts is scored by a coder
        that has learned from the other four fifths alone.
        """
        corpus, model = corpus_of(answers), self._fitted
        return fitting.held_out(model, self, corpus, by_row(examples, len(corpus), model.codebook))

    def read(self, answers: Answers) -> Corpus:
        """Pass the result to other methods in place of the answers, and they are read once."""
        corpus = corpus_of(answers)
        if hasattr(self, "_model") and self._model.meaning and corpus.resident:
            self._model.unnamed(corpus).sample(self._model.meaning.reader)
        return corpus

    def warm(self, answers: Corpus) -> None:
        """Do now the work that the first `to_check` and the first `revise` would wait for."""
        self.code(answers)
        if (meaning := self._fitted.meaning) and answers.resident:
            left = self._fitted.unnamed(answers)
            for _, block in left.blocks(meaning.reader):
                Profiler.of(meaning.sample(left))(block, meaning.space)

    @serial_blas()
    def revise(
        self, codebook: Codebook, answers: Answers, examples: Examples | None = None
    ) -> Coder:
        """A coder for an edited codebook, taught by these examples in place of earlier ones."""
        corpus = corpus_of(answers)
        coded = by_row(examples, len(corpus), codebook)
        return self._with(fitting.revised(self._fitted, codebook, self, corpus, coded))

    @serial_blas()
    def extend(self, codebook: Codebook, answers: Answers) -> Coder:
        """A coder with this codebook's new codes, merges and rules, that relearns nothing."""
        return self._with(fitting.extended(self._fitted, codebook, self, corpus_of(answers)))

    @serial_blas()
    def redraft(self, kind: str, codebook: Codebook, answers: Answers) -> Coder:
        """A coder of another kind. If the codebook has no codes left, it discovers new ones."""
        coder = copy(self).set_params(kind=kind)
        coder._check()
        return coder._with(fitting.fit(coder, corpus_of(answers), codebook, {}))

    @serial_blas()
    def scaled_to(self, answers: Answers, earlier: Answers = ()) -> Coder:
        """A coder that is quick on so many answers, and still reads the `earlier` ones in full."""
        corpus = partitioned.head(answers) if is_dask(answers) else corpus_of(answers)
        model = scaling.scaled(self._fitted, corpus, earlier)
        return self if model is self._fitted else self._with(model)

    def assist(self, answers: Answers, assistant: Any, examples: Examples | None = None) -> Any:
        """Have an `openends.assist.Assistant` teach a copy, which is the result's `coder`."""
        return assistant.teach(self, answers, examples)

    def shifted(self, by: Mapping[int, float]) -> Coder:
        """A coder that adds so much to the log-odds of these codes, until it is revised."""
        model, book = self._fitted, self.codebook_
        moves = {book.find(name).number: float(move) for name, move in by.items()}
        shift = Shift(book.numbers, [moves.get(number, 0.0) for number in book.numbers])
        meaning = model.meaning and model.meaning.opened().then(shift).closed()
        return self._with(replace(model, meaning=meaning))

    @serial_blas()
    def split(self, code: int | str, answers: Answers, parts: int = 2) -> Coder:
        """A coder in which new codes share out the answers of this one."""
        corpus, model, old = corpus_of(answers), self._fitted, self.codebook_.find(code)
        if old.number in model.named:
            raise ValueError("A name cannot be split. Move some of its spellings instead.")
        meaning = self._meaning("A split")
        has = self.predict(corpus)[:, model.codebook.numbers.index(old.number)]
        sample = meaning.sample(model.unnamed(corpus), has)
        if old.role == "theme" and old.number != model.other:
            meaning = meaning.opened()
        meaning = amending.split(meaning, old, parts, sample, self.random_state)
        book = meaning.codebook
        return self._with(replace(model, codebook=book, meaning=meaning.knowing(book).closed()))

    @serial_blas()
    def propose(self, answers: Answers) -> list[Code]:
        """New themes among the answers that fit no code, largest first."""
        corpus, model = corpus_of(answers), self._fitted
        if model.meaning is None:
            assert model.names
            return model.names.propose(corpus.texts, corpus.times.tolist(), model.codebook)
        mentions, left = self.code(corpus).records, np.ones(len(corpus), bool)
        left[mentions["answer"][mentions["code"] != model.meaning.rest]] = False
        others = model.meaning.sample(model.unnamed(corpus), left)
        whole = model.meaning.sample(model.unnamed(corpus))
        return amending.propose(model.meaning, others, whole, self.random_state)

    def spellings(self, answers: Answers) -> dict[int, dict[str, int]]:
        """By code number, how many people wrote each spelling. Names with no code are under -1."""
        if self.names_ is None:
            raise ValueError("This question is coded by meaning, so it has no spellings.")
        corpus = corpus_of(answers)
        return self.names_.spellings(corpus.texts, corpus.times.tolist(), self.codebook_)

    def to_check(self, answers: Answers, n: int = 20, examples: Examples | None = None) -> Indices:
        """The rows of the `n` answers that would teach most, leaving out those in `examples`."""
        corpus = corpus_of(answers)
        return checking.to_check(
            self._fitted, corpus, by_row(examples, len(corpus), self.codebook_), n
        )

    def search(self, text: str, answers: Answers) -> Floats:
        """How close in meaning each answer comes to the text, or on a list, in spelling.

        Non-answers get -1.
        """
        return searching.closeness(text, corpus_of(answers), self._fitted.meaning)

    @serial_blas()
    def stability(self, answers: Answers) -> float:
        """Discover codes in two random halves, code both with each, and give the matched F1."""
        meaning = self._meaning("Stability")
        sample = meaning.sample(self._fitted.unnamed(corpus_of(answers)))
        return drafting.stability(meaning, sample, self.n_codes, self.engine, self.random_state)

    def plot_map(self, answers: Answers, ax: Axes | None = None) -> Axes:
        """Draw the answers by their meaning, in the colours of their codes."""
        from openends.coding.plot import plot_map

        corpus, meaning = corpus_of(answers), self._meaning("A map")
        block = corpus.sample(meaning.reader)
        return plot_map(block, meaning, self.predict(corpus)[corpus.first_rows[: len(block)]], ax)

    def save(self, path: storage.Target) -> None:
        """Write the fitted coder. The file holds quotes and words from the answers."""
        storage.write(self._own(), self._fitted, path)

    @classmethod
    def load(cls, path: storage.Target, encoder: Any = None, cache: Cache = None) -> Coder:
        """Read a saved coder. Pass `encoder` if it was your own, or if its folder has moved."""
        settings, model = storage.read(path, encoder, cache)
        return cls(**settings)._with(model)

    @property
    def codebook_(self) -> Codebook:
        return self._fitted.codebook

    @property
    def names_(self) -> Names | None:
        return self._fitted.names

    @property
    def kind_(self) -> str:
        model = self._fitted
        return "themes" if model.names is None else "mixed" if model.meaning else "names"

    @property
    def reliability_(self) -> dict[int, float]:
        meaning = self._fitted.meaning
        return meaning.reliability if meaning else {}

    @property
    def model_name_(self) -> str:
        if (meaning := self._fitted.meaning) is None:
            return "no model"
        return getattr(meaning.reader.encoder, "model_name", "a custom encoder")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    @property
    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This coder has no codes yet. Call fit(answers) first.")
        return self._model

    def _meaning(self, job: str) -> Meaning:
        if self._fitted.meaning is None:
            raise ValueError(f"{job} needs themes, and these answers are coded as a list of names.")
        return self._fitted.meaning

    def _with(self, model: Model) -> Coder:
        coder = copy(self)
        coder._model = model
        return coder
