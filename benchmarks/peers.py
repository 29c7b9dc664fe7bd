"""How well BERTopic and Turftopic's SensTopic match people's coding, survey by survey.

    PYTHON_WITH_BERTOPIC_AND_TURFTOPIC benchmarks/peers.py [--suite surveys] [--model NAME]

The measure is that of `score_coding.py`, which lies beside the data folder. SensTopic returns
weights: they are cut at the true number of assignments, which favours it.
"""

import argparse
import runpy
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import measure
import numpy as np
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from turftopic import SensTopic

TASKS = ("given_k", "auto")


def bertopic(survey: Any, vectors: np.ndarray, model: Any, k: int | None) -> np.ndarray:
    # It counts the outliers as a topic, and strips all but English letters unless told.
    topic_model = BERTopic(language="multilingual", nr_topics=k and k + 1)
    topic_model.umap_model.random_state = 0
    topics = np.array(topic_model.fit_transform(survey.answers, vectors)[0])
    return topics[:, None] == np.arange(max(topics.max(), 0) + 1)


def senstopic(survey: Any, vectors: np.ndarray, model: Any, k: int | None) -> np.ndarray:
    topic_model = SensTopic(k or "auto", encoder=model, random_state=0)
    weights = np.asarray(topic_model.fit_transform(survey.answers, embeddings=vectors))
    cut = np.sort(weights, axis=None)[-min(survey.truth.sum(), weights.size)]
    return (weights >= cut) & (weights > 0)


def rows(suite: Path, model: Any) -> Iterator[list[object]]:
    scoring = runpy.run_path(str(suite.resolve().parents[1] / "score_coding.py"))
    scores = []
    for survey in scoring["surveys"](suite):
        with redirect_stdout(sys.stderr):
            vectors = model.encode(survey.answers)
            found = [
                (task, peer(survey, vectors, model, len(survey.codes) if task != "auto" else None))
                for peer in (bertopic, senstopic)
                for task in TASKS
            ]
        scores.append([scoring["score"](task, survey, codes) for task, codes in found])
        yield [survey.name, *scores[-1]]
    yield ["Mean", *np.mean(scores, axis=0)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--suite", default="surveys")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    args = parser.parse_args()
    header = [
        "Survey",
        *(f"{peer}, {task}" for peer in ("BERTopic", "SensTopic") for task in TASKS),
    ]
    measure.table(header, rows(args.data / args.suite, SentenceTransformer(args.model)))
