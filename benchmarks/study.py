"""How long a large study takes to open, filter, edit and relearn."""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import measure
import pandas as pd
from answers import distinct_answers

from openends import Study

Row = tuple[str, str]

REPEATS = 5
FIRST_PAGE = "import sys, openends; s = openends.Study(sys.argv[1]); s.counts(); s.answers()"


def export(data: Path, rows: int) -> pd.DataFrame:
    """Distinct answers, each made of two short real ones."""
    rng, parts = random.Random(0), distinct_answers(data / "surveys", 3000, max_words=8)
    pairs = (divmod(pair, len(parts)) for pair in rng.sample(range(len(parts) ** 2), rows))
    answers = [f"{parts[first].rstrip('. ')}. {parts[second]}" for first, second in pairs]
    regions = rng.choices(["North", "East", "South", "West"], k=rows)
    return pd.DataFrame({"id": range(rows), "region": regions, "answer": answers})


def screen(study: Study) -> None:
    """What the browser asks for after every change."""
    study.counts()
    study.answers()


def clock() -> float:
    """Processor time, with that of finished subprocesses."""
    return time.process_time() + os.times().children_user + os.times().children_system


def timings(folder: Path) -> Iterator[Row]:
    def timed(name: str, work: Callable[[int], object], repeats: int = REPEATS) -> Row:
        times = []
        for turn in range(repeats):
            start = clock()
            work(turn)
            times.append(clock() - start)
        return name, f"{1000 * median(times):,.0f} ms"

    def edit(name: str, work: Callable[[int], object], repeats: int = REPEATS) -> Row:
        return timed(name, lambda i: (work(i), screen(study)), repeats)

    def process(name: str, *arguments: object) -> Row:
        return timed(
            name,
            lambda _: subprocess.run(
                [sys.executable, *map(str, arguments)], check=True, capture_output=True
            ),
            3,
        )

    yield process("Start Python, open, counts and the first page", "-c", FIRST_PAGE, folder)
    yield timed("Open, counts and the first page", lambda _: screen(Study(folder)))
    yield timed("Open, and the first 20 to check", lambda _: Study(folder).queue())
    study = Study(folder)
    codes, region = study.codebook().numbers, ("region", "North")
    screen(study)
    yield timed("Filter by code", lambda i: study.answers(code=codes[i], order="confidence"))
    yield timed(
        "Filter by group and confidence", lambda _: study.answers(group=region, max_confidence=0.6)
    )
    yield timed("Search for words", lambda i: study.answers(words=["food", "war", "the"][i % 3]))
    yield edit("Decide an answer", lambda i: study.decide(None, i, codes[:2]))
    yield edit("Rename", lambda i: study.rename(None, codes[i], f"Label {i}"))
    yield edit("Merge", lambda i: study.merge(None, codes[0], codes[-1 - i]))
    yield edit("Undo", lambda _: study.undo())
    everything = study.select()
    yield edit("Confirm every answer", lambda _: study.confirm(None, everything), 1)
    yield edit("Decide an answer after that", lambda i: study.decide(None, i, codes[2:4]))
    for _ in range(REPEATS + 1):
        study.undo()
    yield timed("Write coded.csv and codebook.csv", lambda _: study.write_views(), 3)
    rename = "-m", "openends", "edit", "rename", folder, codes[0], "Label"
    yield process("`openends edit rename`, which writes all files again", *rename)
    yield timed("Load the coder and the vectors, once", lambda _: study.warm(), 1)
    yield timed("Search by meaning", lambda i: study.answers(meaning=f"{i} minutes of waiting"))
    yield timed("The next 20 to check", lambda _: study.queue(), 3)
    for answer in study.sample(n=200):
        study.confirm(None, answer.id, sampled=True)
    yield timed("Relearn from 200 decisions", lambda _: study.relearn(), 3)
    yield timed("Preview a new code", lambda _: study.preview_code(None, "Noise"), 1)
    yield timed("Preview a split", lambda _: study.preview_split(None, codes[0]), 1)
    yield "Size of study.db", f"{(folder / 'study.db').stat().st_size / 2**20:,.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--encoder", default="english")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the vectors between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        made, table = options.keep or Path(scratch, "made"), export(options.data, options.rows)
        Study.create(table, made, columns=["answer"], n_codes=50, encoder=options.encoder)
        folder = shutil.copytree(made, Path(scratch, "study"))
        measure.table(
            [f"{options.rows:,} distinct answers, 50 codes", "Processor time"],
            timings(folder),
        )


if __name__ == "__main__":
    main()
