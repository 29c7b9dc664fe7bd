"""How near our shares come to people's after some random checks, and how often intervals hold them.

Each survey is coded from its code names. People's codes then answer the study's random sample, and
it is recoded. Weights are log-normal, with sigma 0.5. `--trends` splits each survey at random into
two waves instead, and gives the share of changes that are marked. Vectors are kept in `--keep`.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import measure
import numpy as np
import pandas as pd

from openends import Study

TRENDS = ["Corrected", "Recoded", "Discovered", "Proposals accepted", "Planted change"]
SHARES = ["Checks alone", "Coder", "openends", "F1, coder", "F1, openends", "Covered", "Margin"]


def surveys(data: Path, only: list[str] | None) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """The large surveys with named codes: each one's answers, and people's codes as 0 and 1."""
    for name, about in json.loads((data / "surveys" / "index.json").read_text()).items():
        table = pd.read_csv(data / "surveys" / f"{name}.csv", dtype=str, keep_default_na=False)
        if about["named"] and len(table) >= 999 and (not only or name in only):
            answers = table[["answer"]].set_axis([about["question"]], axis=1)
            codes = table["codes"].str.get_dummies("|").astype(bool)
            yield name, answers, codes.drop(columns="", errors="ignore")


def f1(truth: np.ndarray, found: np.ndarray) -> float:
    return float(np.mean(2 * (truth & found).sum(0) / (truth.sum(0) + found.sum(0))))


def shares(
    answers: pd.DataFrame, codes: pd.DataFrame, seed: int, keep: Path, spread: float, size: int
) -> list[float]:
    """A new order of the rows gives a new sample. "Coder" has the same decisions, not as checks."""
    rng = np.random.default_rng(seed)
    order, weights = rng.permutation(len(codes)), rng.lognormal(0, spread, len(codes))
    table, truth = answers.iloc[order].assign(weight=weights), codes.to_numpy()[order]
    (keep / "study.db").unlink(missing_ok=True)
    options = {"columns": list(answers), "codebook": list(codes), "weight": "weight"}
    study = Study.create(table, keep, **options)
    sheet = study.snapshot().find(None)
    ids, rows = np.unique(sheet.answers.boxes[0], return_index=True)
    row_of = dict(zip(ids.tolist(), rows.tolist(), strict=True))
    verdicts = {a.id: list(codes.columns[truth[row_of[a.id]]]) for a in study.sample(None, size)}
    weights = weights * study.responses().answering
    true, found = 100 * np.average(truth, 0, weights), []
    for sampled in (False, True):
        study.decide_each(None, verdicts, sampled=sampled)
        study.recode()
        found.append(study.responses().codes)
        if not sampled:
            study.undo()
            study.undo()
    drawn, _ = study.snapshot().find(None).draws
    means = [truth[drawn].mean(0), *(np.average(some, 0, weights) for some in found)]
    cells = {row.line.key: row.cells[0] for row in study.crosstab().rows}
    low, high = np.array([(cells[n].low, cells[n].high) for n in study.codebook().numbers]).T
    return [
        *(float(abs(100 * some - true).mean()) for some in means),
        *(f1(truth, some) for some in found),
        float(np.mean((low <= true) & (true <= high))),
        float(np.mean(high - low) / 2),
    ]


def halves(
    answers: pd.DataFrame, codes: pd.DataFrame, seed: int, keep: Path, planted: bool = False
) -> Study:
    """Two random waves, and 150 corrections of the second. `planted` halves the top code in it."""
    rng, column = np.random.default_rng(seed), answers.columns[0]
    first, second = np.array_split(rng.permutation(len(codes)), 2)
    if planted:
        has = codes[codes.sum().idxmax()].to_numpy()[second]
        second = second[~has | (rng.random(len(second)) < 0.5)]
    (keep / "study.db").unlink(missing_ok=True)
    study = Study.create(answers.iloc[first], keep, columns=[column], codebook=list(codes))
    study.add_wave(answers.iloc[second], "Second")
    ids = study.snapshot().find(None).answers.boxes[0, len(first) :]
    truth = {id: list(codes.columns[codes.iloc[row]]) for id, row in zip(ids, second, strict=True)}
    study.decide_each(None, {answer.id: truth[answer.id] for answer in study.queue(None, 150)})
    return study


def trends(answers: pd.DataFrame, codes: pd.DataFrame, seed: int, keep: Path) -> list[float]:
    def marked(study: Study) -> float:
        return float(np.mean([row.cells[2].significant for row in study.trend().rows]))

    study = halves(answers, codes, seed, keep)
    found = [marked(study)]
    study.recode()
    found.append(marked(study))
    (keep / "study.db").unlink()
    first, second = np.array_split(np.random.default_rng(seed).permutation(len(codes)), 2)
    study = Study.create(answers.iloc[first], keep, columns=list(answers))
    study.add_wave(answers.iloc[second], "Second")
    found.append(marked(study))
    for proposal in study.proposals()[:3]:
        study.accept(None, proposal.label)
    found.append(marked(study))
    (study := halves(answers, codes, seed, keep, planted=True)).recode()
    top = next(row for row in study.trend().rows if row.line.label == codes.sum().idxmax())
    return [*found, float(top.cells[2].marks.endswith("▼"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--checks", type=int, default=200)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--trends", action="store_true", help="count marks on random halves")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the vectors between runs")
    options = parser.parse_args()
    jobs: list[tuple[list[str], Callable[..., list[float]]]] = [
        (["Unweighted", *SHARES], partial(shares, spread=0, size=options.checks)),
        (["Weighted", *SHARES], partial(shares, spread=0.5, size=options.checks)),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for header, job in [(["Marked", *TRENDS], trends)] if options.trends else jobs:
            found = {}
            for name, answers, codes in surveys(options.data, options.only):
                keep = (options.keep or Path(scratch)) / name
                trials = [job(answers, codes, seed, keep) for seed in range(options.draws)]
                found[name] = np.mean(trials, axis=0)
            found["Mean"] = np.mean(list(found.values()), axis=0)
            rows = ([name, *(f"{x:.3f}" for x in figures)] for name, figures in found.items())
            measure.table(header, rows)


if __name__ == "__main__":
    main()
