"""How closely the coder matches people's coding.

python benchmarks/quality.py [PART ...] [--suite languages] [--encoder NAME]
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import scoring
from measure import DATA, table
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from openends import Coder
from openends.cluster import NEOKMedoids
from openends.coding.reading.space import Sample
from openends.text import SentenceEncoder, choose_encoder, load_encoder

SEEDS = 3
ENGINES = {
    "neo-k-medoids": None,
    "k-medoids": NEOKMedoids(metric="cosine", n_init=1),
    "k-means": KMeans(),
}


class Trial:
    """One survey, encoded once."""

    def __init__(self, survey, **settings):
        self.survey, self.name, self.truth = survey, survey.name, survey.truth
        self.settings = {"question": survey.question, **settings}
        self.corpus = Coder().read(survey.answers)

    def examples(self, rows):
        names, rows = np.array(self.survey.codes), set(rows)
        return [names[t].tolist() if i in rows else None for i, t in enumerate(self.truth)]

    def fit(self, task, rows=None, **settings):
        codes = self.survey.codes
        told = {"given_k": {"n_codes": len(codes)}, "auto": {}}.get(task, {"codebook": codes})
        rows = range(self.survey.n_shown) if task == "learn" and rows is None else rows
        return Coder(**told, **self.settings | settings).fit(self.corpus, self.examples(rows or ()))

    def score(self, task, found=None):
        if task == "codebook" and not self.survey.named:
            return np.nan
        found = self.fit(task).predict(self.corpus) if found is None else found
        return scoring.score(task, self.survey, found)

    def held_out(self):
        """A third of the distinct answers, and the other rows in a random order."""
        rng = np.random.default_rng(0)
        test = (rng.random(len(self.corpus.texts)) < 1 / 3)[self.corpus.rows]
        return test, rng.permutation(np.flatnonzero(~test)).tolist()

    def test_f1(self, found):
        test = self.held_out()[0]
        return scoring.macro_f1(self.truth[test], found[test])


def by_survey(header, trials, measure):
    rows = np.array([measure(trial) for trial in trials], float)
    named = zip([*(t.name for t in trials), "Mean"], [*rows, np.nanmean(rows, 0)], strict=True)
    table(["Survey", *header], ([n, *("" if np.isnan(x) else x for x in r)] for n, r in named))


def scores(trials):
    """By net, a code that is in none counts as one. The gap is for the large surveys."""

    def measure(trial):
        drafted, named = trial.fit("auto"), trial.survey.named
        found, nets = drafted.predict(trial.corpus), [c.net or c.label for c in drafted.codebook_]
        by_net = found @ np.equal.outer(nets, sorted(set(nets)))
        matched = trial.fit("codebook").predict(trial.corpus) if named else None
        return [
            trial.score("given_k"),
            *(trial.score("auto", table) for table in (found, by_net)),
            trial.score("codebook", matched),
            scoring.share_gap(trial.truth, matched) if named and len(found) > 900 else np.nan,
            trial.score("learn"),
            found.sum() / trial.truth.sum(),
        ]

    header = "given_k, auto, auto by net, codebook, Its share gap, learn, auto: codes over people's"
    by_survey(header.split(", "), trials, measure)


def without_headings(trials):
    with patch.object(Sample, "is_english", False):
        scores(trials)


def engines(trials):
    """given_k, as the mean of some seeds."""

    def mean(trial, engine):
        coders = (trial.fit("given_k", engine=engine, random_state=seed) for seed in range(SEEDS))
        return np.mean([trial.score("given_k", coder.predict(trial.corpus)) for coder in coders])

    by_survey(ENGINES, trials, lambda trial: [mean(trial, e) for e in ENGINES.values()])


def logistic(vectors, truth, rows):
    model = LogisticRegression(C=10, class_weight="balanced")
    return np.column_stack(
        [
            model.fit(vectors[rows], y[rows]).predict(vectors) if y[rows].std() else y & False
            for y in truth.T
        ]
    )


def baselines(trials):
    def measure(trial):
        survey, k = trial.survey, len(trial.survey.codes)
        encoder = load_encoder(choose_encoder(survey.answers))
        vectors, one = encoder.encode(survey.answers), np.eye(k, dtype=bool)
        nearest = (vectors @ encoder.encode(survey.codes).T).argmax(1)
        return [
            trial.score("given_k", np.ones_like(survey.truth)),
            trial.score("given_k", one[KMeans(k, n_init=3, random_state=0).fit_predict(vectors)]),
            trial.score("codebook", one[nearest]),
            trial.score("learn", logistic(vectors, survey.truth, np.arange(survey.n_shown))),
        ]

    header = ["All in every code", "k-means", "Nearest name", "Logistic regression"]
    by_survey(header, trials, measure)


def curve(trials):
    """On the surveys with named codes and about a thousand answers or more."""
    trials = [trial for trial in trials if trial.survey.named and len(trial.truth) > 900]

    def measure(trial, n):
        test, pool = trial.held_out()
        coder = trial.fit("learn", pool[:n])
        coding = coder.code(trial.corpus)
        mentions = coding.mentions[test[coding.mentions["answer"]]]
        gaps = mentions["confidence"] - trial.truth[mentions["answer"], mentions["code"] - 1]
        tenths = np.minimum(mentions["confidence"] * 10, 9).astype(int)
        miss = abs(np.bincount(tenths, gaps)).sum() / len(gaps)
        return trial.test_f1(coding.table(coder.codebook_)), miss

    sizes = 0, 5, 20, 50, 200, 600, 2000
    rows = ([n, *np.mean([measure(trial, n) for trial in trials], 0)] for n in sizes)
    table(["Examples, at most", "Macro F1", "Calibration error"], rows)


def checking(trials):
    def measure(trial):
        pool = trial.held_out()[1]
        answers = Coder().read([trial.survey.answers[row] for row in pool])
        coder, chosen = trial.fit("codebook"), []
        for _ in range(10):
            shown = trial.examples(chosen)
            chosen += [pool[i] for i in coder.to_check(answers, 10, [shown[row] for row in pool])]
            coder = coder.revise(coder.codebook_, trial.corpus, trial.examples(chosen))

        def f1(coder):
            return trial.test_f1(coder.predict(trial.corpus))

        draws = [np.random.default_rng(seed).permutation(pool).tolist() for seed in range(3)]
        few, many = (np.mean([f1(trial.fit("learn", d[:n])) for d in draws]) for n in (100, 200))
        return [few, f1(coder), many]

    large = [trial for trial in trials if len(trial.truth) > 900]
    by_survey(["100 random", "100 chosen", "200 random"], large, measure)


def stability(trials):
    by_survey(["Two halves agree"], trials, lambda t: [t.fit("auto").stability(t.corpus)])


PARTS = {
    part.__name__: part
    for part in (scores, without_headings, engines, baselines, curve, checking, stability)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--suite", default="surveys")
    parser.add_argument("--encoder")
    parser.add_argument("--float32", action="store_true", help="In place of int8.")
    parser.add_argument("--engine")
    parser.add_argument("--cache", help="A file that keeps the vectors between runs.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        exact = SentenceEncoder(options.encoder or "english", exact=True)
        shared = {
            "encoder": exact if options.float32 else options.encoder,
            "engine": options.engine,
        }
        shared["cache"] = options.cache or Path(folder) / "vectors"
        trials = [Trial(s, **shared) for s in scoring.surveys(options.data / options.suite)]
        for part in options.parts:
            PARTS[part](trials)
