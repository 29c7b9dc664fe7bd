"""Real answers for the benchmarks, from a folder of coded surveys."""

import csv
import random
from pathlib import Path


def distinct_answers(folder: Path, count: int, max_words: int | None = None) -> list[str]:
    """A fixed random sample of the answers in the folder's CSV files, no two alike."""
    answers: dict[str, str] = {}
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                words = row["answer"].split()
                if words and len(words) <= (max_words or len(words)):
                    answers.setdefault(" ".join(words).casefold(), row["answer"])
    return random.Random(0).sample(list(answers.values()), count)
