"""The coder: discovers codes or takes them as given, learns from examples, and applies them."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from openends.coding import partitioned, storage, teaching
from openends.coding.arrays import Flags, Floats, Indices, directions, highest
from openends.coding.checking import most_telling
from openends.coding.codebook import Code, Codebook
from openends.coding.discovery import drafting
from openends.coding.model import Coding, Model
from openends.coding.reading.corpus import Answers, Corpus, corpus_of
from openends.coding.reading.reader import Cache, Reader
from openends.coding.reading.space import Sample, Space
from openends.coding.reading.student import LESSONS, Student
from openends.coding.scoring.profile import Profiler
from openends.coding.scoring.themes import Themes
from openends.coding.scoring.tone import Tone
from openends.coding.settings import Settings
from openends.coding.teaching import Examples
from openends.compiled import serial_blas
from openends.lazy import is_dask
from openends.text import TfidfEncoder, load_encoder

GLANCE = 20_000  # Answers that settle the language and the common words.
CANDIDATES = 2000  # The most doubtful answers, among which `to_check` chooses.


class Coder(Settings):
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

    Attributes
    ----------
    codebook_ : Codebook
    reliability_ : dict
        Cross-validated F1 by code number, for the codes that have examples.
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
        coded = teaching.listed(examples, len(corpus))
        codebook = self._given_codebook()
        if codebook is None and any(coded.values()):
            codebook = teaching.codebook_from(coded)
        labels = codebook.labels if codebook else ()
        reader = Reader.of(
            corpus.texts[: min(corpus.voices, GLANCE)], labels, self.encoder, self.cache
        )
        block = corpus.sample(reader)
        sample = Sample.of(block, Space.of(block), self.question)
        model = Model(Codebook(), sample.space, Tone.of(reader, self.question))
        if codebook is not None:
            model = teaching.with_codes(model, codebook, sample, reader)
        elif corpus.size:
            themes, groups = drafting.find_themes(
                sample, self.n_codes, self.engine, self.random_state
            )
            model = replace(model.then(themes), codebook=drafting.draft(sample, groups, reader))
        themed = model.steps[0] if model.steps and corpus.size else None
        if isinstance(themed, Themes) and (self.overlap, self.outliers) != (None, None):
            limited = themed.limited(sample, self.overlap, self.outliers)
            model = replace(model, steps=(limited, *model.steps[1:]))
        if not corpus.resident:
            lessons = corpus.block(reader, np.arange(LESSONS))
            reader = replace(reader, student=Student.taught(lessons))
        self._model = teaching.with_examples(model, coded, corpus, self.question, reader)
        self._reader = reader
        return self

    def predict(self, answers: Answers) -> Flags:
        """Answers × codes, in codebook order. A Dask column gives a lazy Dask DataFrame."""
        if is_dask(answers):
            return partitioned.predict(self, answers)
        return self.code(answers).table(self.codebook_)

    def fit_predict(self, answers: Answers, examples: Examples | None = None) -> Flags:
        corpus = answers if is_dask(answers) else corpus_of(answers)
        return self.fit(corpus, examples).predict(corpus)

    def code(self, answers: Answers) -> Coding:
        """Each answer's status and codes, with their confidence, evidence and tone."""
        corpus, model = corpus_of(answers), self._fitted
        return corpus.memory.keep("coding", model, lambda: model.code(corpus, self._reader))

    def read(self, answers: Answers) -> Corpus:
        """Pass the result to other methods in place of the answers, and they are read once."""
        corpus = corpus_of(answers)
        if hasattr(self, "_model") and corpus.resident:
            corpus.sample(self._reader)
        return corpus

    def warm(self, answers: Corpus) -> None:
        """Do now the work that the first `to_check` and the first `revise` would wait for."""
        self.code(answers)
        if answers.resident:
            for _, block in answers.blocks(self._reader):
                Profiler.of(self._sample(answers))(block, self._fitted.space)

    @serial_blas()
    def revise(
        self, codebook: Codebook, answers: Answers, examples: Examples | None = None
    ) -> Coder:
        """A coder for an edited codebook, taught by these examples in place of earlier ones."""
        corpus = corpus_of(answers)
        sample = self._sample(corpus)
        model = teaching.with_codes(self._fitted, codebook, sample, self._reader)
        coded = teaching.listed(examples, len(corpus))
        return self._with(teaching.with_examples(model, coded, corpus, self.question, self._reader))

    @serial_blas()
    def split(self, code: int | str, answers: Answers, parts: int = 2) -> Coder:
        """A coder in which new codes share out the answers of this one."""
        corpus, old = corpus_of(answers), self.codebook_.find(code)
        has = self.predict(corpus)[:, self.codebook_.numbers.index(old.number)]
        sample = self._sample(corpus, has)
        return self._with(
            drafting.split(self._fitted, old, parts, sample, self._reader, self.random_state)
        )

    @serial_blas()
    def propose(self, answers: Answers) -> list[Code]:
        """New themes among the answers that fit no code, largest first."""
        corpus = corpus_of(answers)
        mentions, left = self.code(corpus).mentions, np.ones(len(corpus), bool)
        left[mentions["answer"][mentions["code"] != self._fitted.rest]] = False
        others = self._sample(corpus, left)
        return drafting.propose(others, self.codebook_, self._reader, self.random_state)

    def to_check(self, answers: Answers, n: int = 20, examples: Examples | None = None) -> Indices:
        """The rows of the `n` answers that would teach most, leaving out those in `examples`."""
        corpus, model = corpus_of(answers), self._fitted
        seen, truth = teaching.truth_table(
            teaching.listed(examples, len(corpus)), corpus, model.codebook
        )
        doubt = np.empty(len(corpus.texts))
        doubt[corpus.rows] = self.code(corpus).doubt
        unseen = np.setdiff1d(np.arange(corpus.voices), seen)
        ranked = unseen[np.argsort(-doubt[unseen], kind="stable")[: max(n, CANDIDATES)]]
        block, survey = corpus.block(self._reader, ranked), corpus.sample(self._reader)
        close = model.evidence(block).close
        chosen = ranked[most_telling(block, close, truth.sum(0), survey, model.space, n)]
        return np.unique(corpus.rows, return_index=True)[1][chosen]

    def search(self, text: str, answers: Answers) -> Floats:
        """How close in meaning each answer comes to the text. Non-answers get -1."""
        corpus, space = corpus_of(answers), self._fitted.space
        aim = directions(self._reader.alone([text]) - space.middle)
        closeness = np.full(len(corpus.texts), -1, np.float32)
        for start, block in corpus.blocks(self._reader):
            scores = highest(space.scores(block, aim), block.bounds)
            closeness[start : start + len(block)] = scores[:, 0]
        return closeness[corpus.rows]

    @serial_blas()
    def stability(self, answers: Answers) -> float:
        """Discover codes in two random halves, code both with each, and give the matched F1."""
        sample = self._sample(corpus_of(answers))
        return drafting.stability(sample, self.n_codes, self.engine, self.random_state)

    def save(self, path: storage.Target) -> None:
        """Write the fitted coder. The file holds quotes and words from the answers."""
        model, encoder = self._fitted, self._reader.encoder
        settings = {
            name: value
            for name, value in self.get_params().items()
            if isinstance(value, str | float | Integral) and name not in ("cache", "encoder")
        }
        state = encoder.state() if isinstance(encoder, TfidfEncoder) else encoder.name
        reader = {
            "encoder": state,
            "student": self._reader.student,
            "lexicon": self._reader.lexicon,
        }
        storage.write({"settings": settings, "model": model, **reader}, path)

    @classmethod
    def load(cls, path: storage.Target, encoder: Any = None, cache: Cache = None) -> Coder:
        """Read a saved coder. Pass `encoder` if it was your own, or if its folder has moved."""
        stored = storage.read(path)
        if isinstance(stored["encoder"], dict):
            encoder = TfidfEncoder.from_state(stored["encoder"])
        elif encoder is None and (encoder := stored["encoder"]) is None:
            raise ValueError("This coder was fitted with your own encoder. Pass it as `encoder`.")
        coder = cls(**stored["settings"], encoder=encoder, cache=cache)
        coder._model = stored["model"]
        coder._reader = Reader(load_encoder(encoder), cache, stored["student"], stored["lexicon"])
        return coder

    @property
    def codebook_(self) -> Codebook:
        return self._fitted.codebook

    @property
    def reliability_(self) -> dict[int, float]:
        return self._fitted.reliability

    @property
    def model_name_(self) -> str:
        return getattr(self._reader.encoder, "model_name", "a custom encoder")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    @property
    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This coder has no codes yet. Call fit(answers) first.")
        return self._model

    def _with(self, model: Model) -> Coder:
        coder = copy(self)
        coder._model = model
        return coder

    @serial_blas()
    def _sample(self, corpus: Corpus, rows: Flags | None = None) -> Sample:
        among = None if rows is None else np.unique(corpus.rows[rows])
        block = corpus.sample(self._reader, None if among is None else among[among < corpus.voices])
        return Sample.of(block, self._fitted.space, self.question)
