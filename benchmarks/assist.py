"""The codebook task with a language model as teacher: macro F1 against the tokens used.

With no --address, run it until it lists no request, answering each in between. Whoever answers
must not see people's codes.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np
from measure import DATA, table
from sklearn.metrics import f1_score

from openends import Coder
from openends.assist import Assistant
from openends.assist.pupil import LoneCoder, Standing
from openends.assist.requests import tokens
from openends.assist.tray import Tray, reply_path
from openends.coding.reading.corpus import Corpus

STAGES = ["Code names", "Described", "First round", "Second round", "The model's own"]


class Watched(LoneCoder):
    """Keeps the coder, and the tokens spent, after each lesson."""

    def __init__(self, standing: Standing, tray: Tray) -> None:
        super().__init__(standing)
        self.tray, self.stages = tray, [(standing.coder, 0)]

    def _relearn(self, now: Standing) -> None:
        super()._relearn(now)
        spent = sum(tokens(one.text + self.tray.reply(one)) for one in self.tray.open_round())
        self.stages.append((self.standing().coder, self.stages[-1][1] + spent))


def survey(path: Path, question: str, options: argparse.Namespace) -> list[tuple[float, float]]:
    """F1 and tokens at each stage, or nothing while replies are awaited."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    given = [set(filter(None, row["codes"].split("|"))) for row in rows]
    labels, corpus = sorted(set().union(*given)), Corpus(row["answer"] for row in rows)
    truth = np.array([[label in codes for label in labels] for codes in given])
    budget, folder = min(300, len(rows) // 3), options.folder / path.stem
    coder = Coder(codebook=labels, question=question, cache=options.cache).fit(corpus)
    (tray := Tray(folder, options.model)).close_round()
    pupil = Watched(Standing(question, coder.codebook_, coder, corpus, {}, True), tray)
    assistant = Assistant(options.model, options.address, ["frame", "code"], budget)
    if waiting := assistant.run(pupil, folder).waiting:
        print(*(f"Answer {path} in {reply_path(path).name}" for path in waiting), sep="\n")
        return []

    def f1(true: np.ndarray, found: np.ndarray) -> float:
        return f1_score(true, found, average="macro", labels=np.flatnonzero(true.any(0)))

    told, stages = pupil.standing().told, pupil.stages
    own = np.array([[n in one.codes for n in coder.codebook_.numbers] for one in told.values()])
    everything = (stages[-1][1] - stages[1][1]) * corpus.voices / budget
    scores = [(f1(truth, taught.predict(corpus)), spent) for taught, spent in stages]
    return [*scores[:3], scores[-1], (f1(truth[list(told)], own), everything)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the requests and replies")
    parser.add_argument("--model", default="model")
    parser.add_argument("--address")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    results = {
        name: survey(options.data / "surveys" / f"{name}.csv", about["question"], options)
        for name, about in json.loads((options.data / "surveys/index.json").read_text()).items()
        if about["named"] and name in (options.only or [name])
    }
    if all(results.values()):
        means = np.mean(list(results.values()), axis=0)
        rows = [[name, *(score for score, _ in stages)] for name, stages in results.items()]
        spent = ["Tokens", *(f"{round(size, -2):,.0f}" for size in means[:, 1])]
        table(["Macro F1", *STAGES], [*rows, ["Mean", *means[:, 0].tolist()], spent])
