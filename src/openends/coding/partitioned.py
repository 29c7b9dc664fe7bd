"""Code a Dask column, with the results of one machine.

A fit reads only the first answers in a corpus's order, and an answer's codes depend on its text
alone. So the cluster finds those first answers, and each partition is coded by itself.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from openends.coding.model import Model
from openends.coding.reading import corpus
from openends.coding.reading.corpus import Corpus, as_text
from openends.text import non_answer, plain

if TYPE_CHECKING:
    import pandas as pd


def head(answers: Any, examples: object = None) -> Corpus:
    """All of the answers that a fit can look at, each with its count in the whole column."""
    from dask import compute

    if examples is not None:
        raise ValueError(
            "Fit on a Dask column first, then teach with revise(codebook, rows, examples)."
        )
    column = _column(answers)
    spellings = column.map_partitions(_spellings, meta=_spellings(column._meta))
    totals = {"text": "min", "times": "sum"}
    voices = spellings.groupby("plain").agg(totals, split_out=column.npartitions)
    first = voices.reduction(_first, meta=voices._meta, split_every=4, limit=corpus.RESIDENT + 1)
    first, counts = compute(first, voices.map_partitions(_count, meta=("voices", int)))
    found = Corpus(first["text"].tolist(), first["times"].tolist())
    found.population = int(counts.sum())
    return found


def predict(model: Model, answers: Any) -> Any:
    import pandas as pd

    column = _column(answers)
    meta = pd.DataFrame(index=column._meta.index, columns=model.codebook.labels, dtype=bool)
    return column.map_partitions(_table, travelling(model), meta=meta)


def travelling(model: Model) -> Any:
    """The model as one task's result, sent once to each worker, without this machine's cache."""
    from dask import delayed

    return delayed(model.reading(cache=None), pure=False, traverse=False)


def _column(answers: Any) -> Any:
    if answers.ndim == 2 and len(answers.columns) != 1:
        raise ValueError("Pass one column of the Dask DataFrame: the one with the answers.")
    return answers if answers.ndim == 1 else answers[answers.columns[0]]


def _spellings(answers: pd.Series) -> pd.DataFrame:
    texts = answers.map(as_text).astype(str)
    return texts.to_frame("text").assign(plain=texts.map(plain).astype(str), times=1)


def _count(voices: pd.DataFrame) -> int:
    return sum(not non_answer(text) for text in voices["text"].tolist())


def _first(voices: pd.DataFrame, limit: int) -> pd.DataFrame:
    ordered = Corpus(voices["text"].tolist(), voices["times"].tolist())
    return voices[ordered.rows < min(ordered.voices, limit)]


def _table(answers: pd.Series, model: Model) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(model.code(Corpus(answers)).table(), answers.index, model.codebook.labels)
