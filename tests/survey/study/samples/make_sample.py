"""Stores a worked study of a made-up survey. Run it on the last release before a new format.

Beside it goes what the study showed at every step, what it told in the end, and the CSV files that
it wrote last. Only `told` may gain keys: the stored samples hold what `shown` gives.
"""

import json
import runpy
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from openends import Study
from openends.assist.replies import Passage

HERE = Path(__file__).parent
BRANDS = ["Zorvex", "zorvex, Quilla", "Quila and Brontik", "Brontik", "Quilla", "Plimso", "", "ZRX"]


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


def told(study):
    """The meaning of its codes, who gave each verdict, and what a client sees."""
    found = {"preferences": study.preferences}
    for section in study.report.summary().sections:
        name, figures = section.name, section.figures
        answers = study.answers(name, limit=999, order="input").answers
        tables = filter(None, [figures.trend, figures.published, figures.first, *figures.groups])
        found[name] = {
            "kind": study.question(name).kind,
            "codes": [[c.role, c.aliases, c.always, c.never] for c in study.codebook(name)],
            "sources": " ".join(
                f"{a.id}:{a.source}:{a.by}" for a in answers if a.source != "coder"
            ),
            "checked": study.precision(name).checked,
            "tables": [
                [" ".join([row.line.label, *(c.text for c in row.cells)]) for row in table.rows]
                for table in tables
            ],
            "written": [theme.written for theme in section.themes],
            "pins": [[t.line.key, q.answer] for t in section.themes for q in t.quotes if q.pinned],
            "findings": [[one.key, one.hidden, one.text != one.made] for one in section.findings],
        }
    return json.loads(json.dumps(found))


def retraced(study):
    """What it shows now, at each step back to the first, and at each step forward to the last."""
    states = [shown(study)]
    while study.next_undo:
        states.append({"undone": study.undo(), **shown(study)})
    while study.next_redo:
        states.append({"redone": study.redo(), **shown(study)})
    return states


def work(folder):
    survey = runpy.run_path(str(HERE.parent / "conftest.py"))["made_up"]

    def made_up(rows, **how):
        return survey(rows, **how).assign(Brand=[BRANDS[row % 8] for row in range(rows)])

    table, options = made_up(40), {"weight": "weight", "encoder": "tfidf", "n_codes": 4}
    options |= {"columns": ["why", "Wish", "Brand"], "person": "Ann"}
    study = Study.create(table, folder, kind={"Brand": "names"}, **options)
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
    study.change("why", 3, "Café “3”", "Described", "A net", always=["parking"], never=["free"])
    study.change("why", "Other", "The rest")
    study.move_spelling("Brand", "ZRX", "Zorvex")
    study.set_weight(None, "Wave 2")
    study.confirm("why", [answer.id for answer in study.sample("why", 12)], sampled=True)
    study.decide("why", 5, [3], tone={3: 1}, by="Bo")
    (pupil,) = study._pupils("why")
    pupil.standing()
    pupil.take_summaries({3: "People say so."}, "a model", "wrote a summary")
    pupil.take_verdicts({6: [Passage(4, 0, 4, -1)], 7: []}, "a model", "coded 2 answers")
    study.delete("why", 4)
    study.undo()
    study.prefer(by=["region"])
    curate(study.report)
    study.write_views()
    return study


def curate(report):
    report.hide_codes("why", 5)
    report.order_codes("why", [6, 4])
    report.pin("why", 5)
    report.veto("why", 0)
    report.reword("why/leading", "In the analyst's words.")
    report.hide_findings(["Brand/first", report.add_finding("The analyst's own.", "Wish")])
    report.order_questions(["Brand"])


def make(samples):
    with tempfile.TemporaryDirectory() as scratch:
        study = work(scratch)
        with closing(sqlite3.connect(study.folder / "study.db")) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
        (sample := study.folder / "sample").mkdir()
        for name in ("study.db", "coded.csv", "codebook.csv"):
            shutil.copy(study.folder / name, sample)
        (sample / "told.json").write_text(json.dumps(told(study)) + "\n")
        (sample / "shown.json").write_text(json.dumps(retraced(study)) + "\n")
        shutil.make_archive(samples / f"format-{version}", "xztar", sample)


if __name__ == "__main__":
    make(HERE)
