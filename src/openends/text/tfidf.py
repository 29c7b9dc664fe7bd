"""Vectors from the words of the texts themselves, with no model to download."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from openends.text.language import languages_of
from openends.text.vectors import Vectors, unit_rows
from openends.text.vocabulary import function_words, words

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

HASHED = 128  # Dimensions that tell apart the words which the axes leave out or never saw.
KNOWN_WEIGHT, NEW_WEIGHT = 0.2, 0.4  # A new word has nothing but its hashed direction.
STEMMERS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "fi": "finnish", "fr": "french", "hi": "hindi",
    "hu": "hungarian", "id": "indonesian", "it": "italian", "nl": "dutch", "no": "norwegian",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip


class TfidfEncoder:
    """Terms weighted by tf-idf: sparse from `transform`, dense from `encode`.

    Parameters
    ----------
    ngram_range : the fewest and most words in a term.
    min_df : the texts that a term must occur in: a count, or a share below 1.
    stop_words : leave out the function words of the texts' languages, or the given words.
    stem : reduce words to their Snowball stems, in the texts' main language.
    n_components : the axes of latent semantic analysis that `encode` uses.
    max_features : the most terms to keep; the most frequent are kept.

    Attributes
    ----------
    terms_ : the term of each of `transform`'s columns.
    languages_ : the languages of the fitted texts, the most frequent first.
    """

    name = "tfidf"
    model_name = "tf-idf with latent semantic analysis"

    def __init__(
        self,
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 2,
        stop_words: bool | Iterable[str] = True,
        stem: bool = True,
        n_components: int = 40,
        max_features: int = 30_000,
    ) -> None:
        if not 1 <= ngram_range[0] <= ngram_range[1]:
            raise ValueError(f"ngram_range must rise from 1 or more, but is {ngram_range}.")
        if min_df < 0 or n_components < 1 or max_features < 1:
            raise ValueError("min_df cannot be negative, nor n_components or max_features below 1.")
        self.ngram_range, self.min_df, self.stem = ngram_range, min_df, stem
        self.stop_words = stop_words if isinstance(stop_words, bool) else sorted(stop_words)
        self.n_components, self.max_features = n_components, max_features

    def fit(self, texts: Sequence[str], y: object = None) -> TfidfEncoder:
        """Learn the terms, their weights and the axes. The order of the texts does not matter."""
        from sklearn.utils.extmath import randomized_svd

        texts = sorted(texts)
        self.languages_ = languages_of(texts)
        counts: dict[str, int] = {}
        for terms in map(self._analyzer(), texts):
            for term in set(terms):
                counts[term] = counts.get(term, 0) + 1
        least = self.min_df * len(texts) if self.min_df < 1 else self.min_df
        frequent = sorted(term for term in counts if counts[term] >= least)
        self.terms_ = sorted(sorted(frequent, key=counts.__getitem__)[-self.max_features :])
        found = np.array([counts[term] for term in self.terms_])
        self.idf_ = (np.log((1 + len(texts)) / (1 + found)) + 1).astype(np.float32)
        self.axes_ = np.zeros((len(self.terms_), 0), np.float32)
        if rank := min(self.n_components, len(texts), len(self.terms_)):
            _, strengths, axes = randomized_svd(self.transform(texts), rank, random_state=0)
            self.axes_ = np.ascontiguousarray(axes[strengths > 1e-4].T, np.float32)
        return self

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        """Texts × terms. A row has length 1, or is empty if the text has none of the terms."""
        return self._weigh(list(map(self._analyzer(), texts)))

    def fit_transform(self, texts: Sequence[str], y: object = None) -> csr_matrix:
        return self.fit(texts).transform(texts)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A dense row of length 1 for each text, even one with no known word."""
        analyzed = list(map(self._analyzer(), texts))
        known = set(self.terms_)
        hashed = np.zeros((len(analyzed), HASHED), np.float32)
        for row, (text, terms) in enumerate(zip(texts, analyzed, strict=True)):
            terms = terms or words(text) or [text]
            for term in terms:
                hashed[row] += _signs(term) * (KNOWN_WEIGHT if term in known else NEW_WEIGHT)
            hashed[row] /= (HASHED * len(terms)) ** 0.5
        latent = self._weigh(analyzed) @ self.axes_
        return unit_rows(np.hstack([latent, hashed]))

    @property
    def fingerprint(self) -> str:
        """Equal for two fitted encoders only if they give the same vectors."""
        learned = b"".join(array.tobytes() for array in self.state().values())
        return f"tfidf-{hashlib.sha256(learned).hexdigest()[:16]}"

    def state(self) -> dict[str, NDArray[Any]]:
        """What was learned, as arrays that can be stored without pickle."""
        self._analyzer()
        names = ("ngram_range", "min_df", "stop_words", "stem", "n_components", "max_features")
        settings = {
            "version": 1,
            "parameters": {name: getattr(self, name) for name in names},
            "languages": self.languages_,
            "terms": self.terms_,
        }
        encoded = np.frombuffer(json.dumps(settings).encode(), np.uint8)
        return {"settings": encoded, "idf": self.idf_, "axes": self.axes_}

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray[Any]]) -> TfidfEncoder:
        settings = json.loads(state["settings"].tobytes())
        if settings["version"] > 1:
            raise ValueError("This encoder was saved by a later release. Upgrade openends.")
        encoder = cls(**settings["parameters"])
        encoder.languages_, encoder.terms_ = tuple(settings["languages"]), settings["terms"]
        encoder.idf_, encoder.axes_ = state["idf"], state["axes"]
        return encoder

    def _analyzer(self) -> Callable[[str], list[str]]:
        """The function from a text to its terms."""
        if not hasattr(self, "languages_"):
            raise ValueError("The tf-idf encoder has seen no texts yet. Call its fit(texts) first.")
        stop = function_words(*self.languages_) if self.stop_words is True else self.stop_words
        dropped = frozenset(stop or ())
        stem = _stemmer(self.languages_[0] if self.stem else "")
        sizes = range(self.ngram_range[0], self.ngram_range[1] + 1)

        def terms(text: str) -> list[str]:
            kept = [stem(word) for word in words(text) if word not in dropped]
            return [" ".join(kept[i : i + n]) for n in sizes for i in range(len(kept) - n + 1)]

        return terms

    def _weigh(self, analyzed: list[list[str]]) -> csr_matrix:
        from scipy.sparse import csr_matrix

        column = {term: j for j, term in enumerate(self.terms_)}
        rows = [[column[term] for term in terms if term in column] for terms in analyzed]
        columns = np.array([j for row in rows for j in row], np.int32)
        starts = np.cumsum([0, *map(len, rows)])
        matrix = csr_matrix((self.idf_[columns], columns, starts), (len(rows), len(column)))
        matrix.sum_duplicates()
        lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1).A1)
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix


def _stemmer(language: str) -> Callable[[str], str]:
    if language not in STEMMERS:
        return str
    import snowballstemmer

    return lru_cache(maxsize=2**17)(snowballstemmer.stemmer(STEMMERS[language]).stemWord)


@lru_cache(maxsize=2**14)
def _signs(term: str) -> NDArray[np.int8]:
    """A term's own direction, which is nearly at right angles to any other's."""
    digest = hashlib.shake_128(term.encode(errors="replace")).digest(HASHED // 8)
    return np.unpackbits(np.frombuffer(digest, np.uint8)).astype(np.int8) * 2 - 1
