import csv

import pandas as pd
import pytest

from openends.files import atomic
from openends.formats.writing import as_typed, write_csv


def test_formulas_are_defused_and_read_back(tmp_path):
    runs = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", " =1"]
    rest = ["-5", "007", "a=b", 'say "é",\nthen\0', "", "'quoted'"]
    frame = pd.DataFrame({"=head": [*runs, *rest], "n": -1})
    write_csv([frame[:3], frame[3:]], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert list(texts) == ["'=head", *(f"'{text}" for text in runs), *rest]
    assert [*map(as_typed, texts)] == ["=head", *runs, *rest]
    assert set(numbers) == {"n", "-1"}


def test_a_failed_write_leaves_the_old_file(saved, tmp_path):
    path = saved("old")
    with pytest.raises(OSError, match="No space left"), atomic(path) as draft:
        draft.write_text("half")
        raise OSError(28, "full")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_private_file_stays_private(saved):
    path = saved("old")
    path.chmod(0o600)
    before = path.stat().st_mode
    with atomic(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode) == ("new", before)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(OSError, match="folder exists"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / "nowhere" / "out.csv")
