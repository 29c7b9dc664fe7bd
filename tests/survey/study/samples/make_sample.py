"""Stores a sample of the present study format, from a made-up survey. Run it once a format."""

import json
import runpy
import shutil
import tempfile
from pathlib import Path

from openends import Study
from openends.survey.store.schema import FORMAT_VERSION

HERE = Path(__file__).parent
made_up = runpy.run_path(str(HERE.parent / "conftest.py"))["made_up"]


def codes(study):
    responses = study.responses("why")
    return responses.joined({code.number: code.label for code in responses.codebook}).tolist()


with tempfile.TemporaryDirectory() as folder:
    table = made_up(50)[["id", "region", "weight", "why"]]
    study = Study.create(
        table, folder, columns=["why"], weight="weight", encoder="tfidf", n_codes=4
    )
    first = codes(study)
    study.confirm("why", [answer.id for answer in study.sample("why", 3)], sampled=True)
    study.decide("why", 0, [1, 3])
    study.merge("why", 1, 2)
    study.split("why", 1)
    study.add_wave(made_up(30, seed=1, first_id=500)[list(table)])
    study.rename("why", 3, "Undone")
    study.undo()
    expected = {
        "history": [step.summary for step in study.history()],
        "answers": study.table()["why"].tolist(),
        "first codes": first,
        "codes": codes(study),
    }
    shutil.copy(Path(folder, "study.db"), HERE / f"format-{FORMAT_VERSION}.db")
    (HERE / f"format-{FORMAT_VERSION}.json").write_text(json.dumps(expected, indent=0) + "\n")
