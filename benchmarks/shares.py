"""How near our shares come to people's after some random checks, and how often intervals hold them.

Each survey is coded from its code names. People's codes then answer the study's random sample, and
it is recoded. Vectors are kept in `--keep`, so later runs only learn and count.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure
import numpy as np
import pandas as pd

from openends import Study

HEADER = ["Checks alone", "Coder", "openends", "F1, coder", "F1, openends", "Covered", "Margin"]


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


def trial(
    answers: pd.DataFrame, codes: pd.DataFrame, spread: float, seed: int, size: int, keep: Path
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
    shares = [truth[drawn].mean(0), *(np.average(some, 0, weights) for some in found)]
    cells = {row.line.key: row.cells[0] for row in study.crosstab().rows}
    low, high = np.array([(cells[n].low, cells[n].high) for n in study.codebook().numbers]).T
    return [
        *(float(abs(100 * some - true).mean()) for some in shares),
        *(f1(truth, some) for some in found),
        float(np.mean((low <= true) & (true <= high))),
        float(np.mean(high - low) / 2),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--checks", type=int, default=200)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the vectors between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for title, spread in (("Unweighted", 0.0), ("Log-normal weights, σ = 0.5", 0.5)):
            found = {}
            for name, answers, codes in surveys(options.data, options.only):
                keep = (options.keep or Path(scratch)) / name
                trials = (
                    trial(answers, codes, spread, seed, options.checks, keep)
                    for seed in range(options.draws)
                )
                found[name] = np.mean(list(trials), axis=0)
            found["Mean"] = np.mean(list(found.values()), axis=0)
            rows = ([name, *(f"{x:.3f}" for x in figures)] for name, figures in found.items())
            measure.table([title, *HEADER], rows)


if __name__ == "__main__":
    main()
