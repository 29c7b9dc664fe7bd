"""Whether discovered labels mean what they count, to a reader who sees nothing but the labels.

    python benchmarks/scoring_labels.py FOLDER [--questions tuned|fresh] [--engine NAME] [--seed N]

The first run writes FOLDER/sheets/NAME.txt, with a question's labels and 100 random answers, and
keeps the coder's own codes in FOLDER/key.json. A reader who has not seen the key saves NAME.json
beside each sheet: {"ROW": [the labels that the answer plainly mentions], "junk": [the labels that
no analyst would show a client]}. The same command then prints the scores.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np
import scoring
from measure import DATA, table
from quality import ENGINES

from openends import Coder

SHOWN = 100
JUPYTER, R = "jupyter_2015.csv", "r_community_2019.csv"
QUESTIONS = {  # A coded survey, or an export with the columns of one question.
    "tuned": {
        **dict.fromkeys(["anes_candidates", "nhs_feedback", "bc_employees", "app_access"]),
        "jupyter_hindrances": (JUPYTER, 4),
        "jupyter_features": (JUPYTER, 23, 24, 25),
        "jupyter_needs": (JUPYTER, 11, 12, 13),
        "r_like_least": (R, 23),
    },
    "fresh": {
        **dict.fromkeys(["restaurants_multi", "courses", "cannabis"]),
        "jupyter_unmet": (JUPYTER, 14, 15, 16),
        "jupyter_pleasant": (JUPYTER, 17, 18, 19),
        "jupyter_difficult": (JUPYTER, 20, 21, 22),
        "jupyter_first": (JUPYTER, 26, 27, 28),
        "r_like_best": (R, 22),
    },
}


def asked(data, name, export):
    if export is None:
        survey = next(s for s in scoring.surveys(data / "surveys") if s.name == name)
        return survey.question, survey.answers
    file, *columns = export
    with (data / "exports" / file).open(encoding="utf-8-sig", newline="") as opened:
        questions, *cells = ([row[column] for column in columns] for row in csv.reader(opened))
    return questions[0].split(":", 1)[-1], [cell for row in cells for cell in row if cell.strip()]


def write(options):
    key = {}
    (options.folder / "sheets").mkdir(parents=True)
    for name, export in QUESTIONS[options.questions].items():
        question, answers = asked(options.data, name, export)
        coder = Coder(question=question, engine=ENGINES[options.engine], cache=options.cache)
        corpus = coder.read(answers)
        coding, book = coder.fit(corpus).code(corpus), coder.codebook_
        meaningful = np.flatnonzero(np.isin(coding.status, ["coded", "other"]))
        rows = np.random.default_rng(options.seed).permutation(meaningful)[:SHOWN].tolist()
        key[name] = dict(zip(rows, coding.table(book)[rows].tolist(), strict=True))
        with (options.folder / "sheets" / f"{name}.txt").open("w", encoding="utf-8") as sheet:
            sheet.write(f"Question: {question}\nLabels:\n")
            sheet.writelines(f"{place}. {label}\n" for place, label in enumerate(book.labels))
            sheet.writelines(f"\n{row}\t{' '.join(answers[row].split())}" for row in rows)
    (options.folder / "key.json").write_text(json.dumps(key))


def scores(folder, name, key):
    reply = json.loads((folder / "sheets" / f"{name}.json").read_bytes())
    found = np.array(list(key.values()))
    read = np.array([np.isin(range(found.shape[1]), reply[row]) for row in key])
    codes, usable = found.shape[1], 1 - len(reply["junk"]) / found.shape[1]
    gap = scoring.share_gap(read, found)
    return codes, read[found].mean(), found[read].mean(), gap, read.any(1).mean(), usable


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--questions", choices=QUESTIONS, default="tuned")
    parser.add_argument("--engine", choices=ENGINES, default="neo-k-medoids")
    parser.add_argument("--cache", help="A file that keeps the vectors between runs.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if (options.folder / "key.json").exists():
        keys = json.loads((options.folder / "key.json").read_bytes())
        rows = {name: scores(options.folder, name, key) for name, key in keys.items()}
        rows["Mean"] = np.mean(list(rows.values()), axis=0)
        header = ["Question", "Codes", "Precision", "Recall", "Share gap", "Covered", "Usable"]
        table(header, ([name, *row] for name, row in rows.items()))
    else:
        write(options)
