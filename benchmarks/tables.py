"""Tables and hand-over files of a large study, each file beside its library's bare write."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import measure
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyreadstat
import xlsxwriter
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
    return Study.create(table, folder, **options)


def tables(folder: Path) -> Iterator[list[str]]:
    """Each run opens the study anew, so nothing is remembered from the one before."""
    traits = ["region", "age", "plan"]
    jobs: list[tuple[str, Callable[[Study], object], list[str]]] = [
        ("Frequencies", lambda study: study.crosstab(), ["table"]),
        ("By region", lambda study: study.crosstab(by="region"), ["table", "--by=region"]),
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


def bare_excel(frame: pd.DataFrame, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, list(frame))
        for row, cells in enumerate(frame.itertuples(index=False), 1):
            sheet.write_row(row, 0, cells)


def files(study: Study, folder: Path) -> Iterator[list[str]]:
    """The bare write starts from the finished table in memory; ours starts from the study."""
    study.export(folder / "first.sav")
    spss, _ = pyreadstat.read_sav(folder / "first.sav")
    binary, long, labels = (study.frame(layout=name) for name in ("binary", "long", "labels"))
    jobs: list[tuple[str, str, str | None, Callable[[Path], object], int]] = [
        ("Excel", "a.xlsx", None, lambda path: bare_excel(labels, path), 1),
        (
            "SPSS",
            "a.sav",
            None,
            lambda path: pyreadstat.write_sav(spss, path, row_compress=True),
            2,
        ),
        ("CSV, 0/1", "a.csv", None, lambda path: pyarrow.csv.write_csv(pa.table(binary), path), 5),
        ("CSV, long", "b.csv", "long", lambda path: pyarrow.csv.write_csv(pa.table(long), path), 5),
        ("Parquet, 0/1", "a.parquet", None, lambda path: binary.to_parquet(path), 5),
    ]
    for name, file, layout, bare, repeats in jobs:
        path = folder / file
        ours = measure.best_time(
            lambda path=path, layout=layout: study.export(path, layout=layout, overwrite=True),
            repeats,
        )
        theirs = measure.best_time(lambda path=path, bare=bare: bare(path), repeats)
        yield [name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"]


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
        measure.table([size, "openends", "Bare write", "Ratio"], files(study, Path(scratch)))


if __name__ == "__main__":
    main()
