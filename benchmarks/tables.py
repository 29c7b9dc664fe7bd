"""How long the tables of a large study take."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import measure
import numpy as np
from study import export

from openends import Study


def make_study(data: Path, rows: int, folder: Path) -> Study:
    rng = np.random.default_rng(0)
    table = export(data, rows).assign(
        age=rng.integers(18, 90, rows),
        plan=rng.choice(["Basic", "Plus", "Family"], rows),
        rating=rng.integers(0, 11, rows),
        weight=rng.lognormal(0, 0.4, rows).round(3),
    )
    options = {"columns": ["answer"], "weight": "weight", "n_codes": 50, "encoder": "tfidf"}
    study = Study.create(table, folder, **options)
    study.confirm(None, [answer.id for answer in study.sample(None, 200)], sampled=True)
    return study


def tables(folder: Path) -> Iterator[list[str]]:
    """Each run opens the study anew, so nothing is remembered from the one before."""
    traits = ["region", "age", "plan"]
    jobs: list[tuple[str, Callable[[Study], object], list[str]]] = [
        ("Frequencies", lambda study: study.crosstab(), ["table"]),
        ("By region", lambda study: study.crosstab(by="region"), ["table", "--by=region"]),
        (
            "First mentions",
            lambda study: study.crosstab(mentions="first"),
            ["table", "--mentions=first"],
        ),
        ("Precision", lambda study: study.precision(), ["precision"]),
        (
            "Prevalence by three traits",
            lambda study: study.prevalence(traits=traits),
            ["prevalence", *(f"--trait={trait}" for trait in traits)],
        ),
        (
            "Against a score",
            lambda study: study.scores(score="rating"),
            ["scores", "--score=rating"],
        ),
    ]
    for name, work, arguments in jobs:
        seconds = measure.best_time(lambda work=work: work(Study(folder)))
        run = measure.command([sys.executable, "-m", "openends", *arguments, folder])
        yield [name, f"{seconds:.2f} s", run.time]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the study between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch, "study")
        study = Study(folder) if folder.exists() else make_study(options.data, options.rows, folder)
        size = f"{len(study.responses()):,} answers, {len(study.codebook())} codes"
        measure.table([size, "Library", "Command"], tables(folder))


if __name__ == "__main__":
    main()
