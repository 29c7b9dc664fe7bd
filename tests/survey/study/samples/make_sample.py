"""Stores a worked study of a made-up survey. Run it on the last release before a new format.

Beside it goes what the study showed at every step, and the CSV files that it wrote last.
"""

import json
import runpy
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from openends import Study

HERE = Path(__file__).parent


def shown(study):
    """All that a person's work is made of, as plain values."""
    questions = {}
    for name in (question.name for question in study.questions):
        answers = study.answers(name, limit=999, order="input").answers
        questions[name] = {
            "codes": [[c.number, c.label, c.net, c.description] for c in study.codebook(name)],
            "proposals": [code.label for code in study.proposals(name)],
            "counts": [list(study.counts(name, wave.name).codes.values()) for wave in study.waves],
            "answers": " ".join(
                f"{','.join(map(str, a.codes)) or a.status}{'*' * a.confirmed}" for a in answers
            ),
            "clauses": sum(m.end - m.start + m.tone for a in answers for m in a.mentions),
            "checked": study.accuracy(name).checked if len(study.waves) == 1 else 0,
        }
    waves = [[w.name, w.rows, w.id, w.weight, w.closed] for w in study.waves]
    return {"waves": waves, "questions": questions}


def retraced(study):
    """What it shows now, at each step back to the first, and at each step forward to the last."""
    states = [shown(study)]
    while study.next_undo:
        states.append({"undone": study.undo(), **shown(study)})
    while study.next_redo:
        states.append({"redone": study.redo(), **shown(study)})
    return states


def work(folder):
    made_up = runpy.run_path(str(HERE.parent / "conftest.py"))["made_up"]
    table, options = made_up(40), {"weight": "weight", "encoder": "tfidf", "n_codes": 4}
    study = Study.create(table, folder, columns=["why", "Wish"], **options)
    study.confirm("why", [answer.id for answer in study.sample("why", 3)], sampled=True)
    study.decide("why", [0, 1], [3, 1])
    study.decide("Wish", 2, status="gibberish")
    study.decide("Wish", 3, [2])
    study.relearn("why")
    study.clear("why", 1)
    study.merge("why", 1, 2)
    study.split("why", 1)
    study.add_code("why", "Other")
    study.share("why", "Wish")
    study.add_wave(made_up(20, seed=1, first_id=500))
    study.add_wave(made_up(25, seed=2, first_id=600, new_theme=True), replace=True)
    study.decide("why", study.select("why", wave="Wave 2")[:4], add=3)
    study.recode()
    study.change("why", 3, "Café “3”", "Described", "A net")
    study.delete("why", 4)
    study.undo()
    study.prefer(by=["region"])
    study.write_views()
    return study


def make(samples):
    with tempfile.TemporaryDirectory() as scratch:
        study = work(scratch)
        with closing(sqlite3.connect(study.folder / "study.db")) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
        (sample := samples / f"format-{version}").mkdir(exist_ok=True)
        for name in ("study.db", "coded.csv", "codebook.csv"):
            shutil.copy(study.folder / name, sample)
        (sample / "shown.json").write_text(json.dumps(retraced(study)) + "\n")
    return sample


if __name__ == "__main__":
    make(HERE)
