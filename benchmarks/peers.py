"""How well other tools match people's coding: BERTopic and SensTopic discover, and SetFit learns.

    PYTHON_WITH_THOSE_PEERS benchmarks/peers.py [PEER ...] [--suite surveys] [--model NAME]

SensTopic returns weights: they are cut at the true number of assignments, which favours it.
SetFit tunes the model, which takes minutes for each survey.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import measure
import numpy as np
import scoring
from sentence_transformers import SentenceTransformer


def bertopic(survey: scoring.Survey, name: str, task: str) -> np.ndarray:
    from bertopic import BERTopic

    # It counts the outliers as a topic, and strips all but English letters unless told.
    k = None if task == "auto" else len(survey.codes) + 1
    topic_model = BERTopic(language="multilingual", nr_topics=k)
    topic_model.umap_model.random_state = 0
    vectors = SentenceTransformer(name).encode(survey.answers)
    topics = np.array(topic_model.fit_transform(survey.answers, vectors)[0])
    return topics[:, None] == np.arange(max(topics.max(), 0) + 1)


def senstopic(survey: scoring.Survey, name: str, task: str) -> np.ndarray:
    from turftopic import SensTopic

    k = "auto" if task == "auto" else len(survey.codes)
    topic_model = SensTopic(k, encoder=SentenceTransformer(name), random_state=0)
    weights = np.asarray(topic_model.fit_transform(survey.answers))
    cut = np.sort(weights, axis=None)[-min(survey.truth.sum(), weights.size)]
    return (weights >= cut) & (weights > 0)


def setfit(survey: scoring.Survey, name: str, _: str) -> np.ndarray:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    shown = slice(survey.n_shown)
    examples = {"text": survey.answers[shown], "label": survey.truth[shown].astype(int).tolist()}
    model = SetFitModel.from_pretrained(name, multi_target_strategy="one-vs-rest")
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            folder, num_iterations=20, save_strategy="no", report_to="none"
        )
        Trainer(model=model, args=settings, train_dataset=Dataset.from_dict(examples)).train()
    return np.asarray(model.predict(survey.answers), bool)


PEERS = {
    "BERTopic": (bertopic, ["given_k", "auto"]),
    "SensTopic": (senstopic, ["given_k", "auto"]),
    "SetFit": (setfit, ["learn"]),
}


def rows(suite: Path, name: str, trials: list[tuple[str, str]]) -> Iterator[list[object]]:
    scores = []
    for survey in scoring.surveys(suite):
        with redirect_stdout(sys.stderr):
            found = [(task, PEERS[peer][0](survey, name, task)) for peer, task in trials]
        scores.append([scoring.score(task, survey, codes) for task, codes in found])
        yield [survey.name, *scores[-1]]
    yield ["Mean", *np.mean(scores, axis=0)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", default=PEERS, help=", ".join(PEERS))
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--suite", default="surveys")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    args = parser.parse_args()
    trials = [(peer, task) for peer in args.peers for task in PEERS[peer][1]]
    measure.table(
        ["Survey", *map(", ".join, trials)], rows(args.data / args.suite, args.model, trials)
    )
