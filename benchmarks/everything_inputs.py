"""The files that `everything.py` measures with. A size is a number of distinct answers, n."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from coclusters import memberships
from names import LISTS, brands
from near_duplicates import documents
from planted import planted
from scipy import sparse
from study import export
from trawling_on_disk import write_graph

from openends import Coder, Study

STUDIES = "study", "pair", "names"


def prepare(data: Path, n: int, folder: Path) -> Path:
    """Write the inputs of one size, unless an earlier run kept them. Returns their folder."""
    if not folder.exists():
        shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
        (draft / "kept").mkdir(parents=True)
        values = survey(data, n, draft) | lists(n, draft) | numbers(n, draft)
        values["tokens"] = documents(data, 5 * n, 20)
        for name, value in values.items():
            (draft / f"{name}.pickle").write_bytes(pickle.dumps(value))
        draft.rename(folder)
    return folder


def reset(folder: Path) -> None:
    """Undo whatever the last case wrote."""
    for name in ("out", *STUDIES):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "out").mkdir()
    for name in STUDIES:
        shutil.copytree(folder / "kept" / name, folder / name)


def survey(data: Path, n: int, folder: Path) -> dict[str, object]:
    """An export of n answers, two more waves of n / 10, sheets about them, and their studies."""
    random, tenth = np.random.default_rng(1), n // 10
    table = export(data, rows := n + 2 * tenth).assign(
        age=random.integers(16, 95, rows),
        rating=random.integers(0, 11, rows),
        weight=random.uniform(0.3, 3, rows).round(2),
    )
    earlier, later, table = table[:tenth], table[tenth : 2 * tenth], table[2 * tenth :]
    later.to_csv(folder / "tenth.csv", index=False)
    table.to_csv(folder / "survey.csv", index=False)
    table.to_excel(folder / "survey.xlsx", index=False)
    table.to_parquet(folder / "survey.parquet")
    texts = table["answer"].tolist()

    kept = folder / "kept" / "study"
    study = Study.create(table, kept, weight="weight", wave="first", n_codes=20, outliers=0.2)
    study.add_wave(earlier, "second")
    study.reopen_wave("first")
    study.propose()
    study.export(folder / "survey.sav")
    study.draw_sample(folder / "sample.csv", size=tenth)
    sheet = pd.read_csv(folder / "sample.csv", keep_default_na=False)
    sheet.assign(codes=random.integers(1, 21, len(sheet))).to_csv(
        folder / "sample.csv", index=False
    )
    study.confirm(None, list(range(tenth)))  # Left for `recode` to learn from.
    study.rename(None, 1, "Renamed")
    study.undo()  # Left for `redo`.
    study.write_views()

    coder = Coder(20, cache=kept / ".vectors").fit(texts)
    coder.save(folder / "coder.bin")
    labels = coder.codebook_.labels
    examples = [np.compress(row, labels).tolist() for row in coder.predict(texts[:tenth])]
    (folder / "codebook.txt").write_text("\n".join(labels), "utf-8")
    coded = {"answer": texts[:tenth], "codes": [";".join(codes) or "none" for codes in examples]}
    pd.DataFrame(coded).to_csv(folder / "coded.csv", index=False)

    pair = table.assign(other=texts[::-1])
    options = {"columns": ["answer", "other"], "encoder": "tfidf"}
    Study.create(pair, folder / "kept" / "pair", **options).write_views()
    return {
        "texts": texts,
        "tenth": later["answer"].tolist(),
        "examples": examples + [None] * (n - tenth),
        "labels": labels,
        "proposal": next((code.label for code in study.proposals()), "None was found"),
    }


def lists(n: int, folder: Path) -> dict[str, object]:
    """n answers that list brands, and their study."""
    question = brands(40)
    answers, _ = LISTS["survey"](question, n)
    regions = np.resize(["North", "South"], n)
    table = pd.DataFrame({"region": regions, question.wording: [*answers[1:], "Tesko"]})
    table.to_csv(folder / "lists.csv", index=False)
    Study.create(table, folder / "kept" / "names").write_views()
    return {"lists": answers}


def numbers(n: int, folder: Path) -> dict[str, object]:
    """n points, a matrix of n rows, two covers of 5 n items, and a graph of 10 n edges."""
    random = np.random.default_rng(1)
    points, classes = planted(n, 24, 12, 0.15, 0.03, seed=1)
    pd.DataFrame(points).add_prefix("x").to_csv(folder / "points.csv", index=False)

    ones = memberships(n, 6, random) @ memberships(120, 6, random).T
    matrix = sparse.csr_array(ones ^ (random.random(ones.shape) < 0.04), dtype=float)
    pairs = pd.DataFrame(np.column_stack(matrix.nonzero()), columns=["user", "item"])
    pairs.to_csv(folder / "pairs.csv", index=False)

    truth = memberships(5 * n, 30, random)
    found = truth ^ (random.random(truth.shape) < 0.02)
    for name, cover in (("truth", truth), ("found", found)):
        pd.DataFrame(cover.astype(int)).add_prefix("c").to_csv(folder / f"{name}.csv", index=False)

    write_graph(folder / "graph.txt", 10 * n, n // 50)
    edges = np.loadtxt(folder / "graph.txt", int)
    made = {"points": points, "classes": classes, "matrix": matrix, "edges": edges}
    return made | {"truth": truth, "found": found}
