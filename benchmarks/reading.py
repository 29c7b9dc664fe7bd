"""Reading a large export beside pandas, and refusing input that is past a limit."""

import argparse
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import measure
import pandas as pd
import xlsxwriter
from study import export

from openends.formats.limits import LIMITS
from openends.survey.intake.exports import read_export
from openends.survey.intake.questions import open_questions


def ours(path: Path) -> str:
    try:
        return open_questions(read_export(path))[0].name
    except ValueError as error:
        return str(error)


def with_pandas(path: Path) -> None:
    as_typed = {"dtype": str, "keep_default_na": False}
    if path.suffix == ".xlsx":
        pd.read_excel(path, engine="calamine", **as_typed)
    elif path.suffix == ".parquet":
        pd.read_parquet(path)
    else:
        pd.read_csv(path, skip_blank_lines=False, **as_typed)


def large_files(table: pd.DataFrame, folder: Path) -> Iterator[list[str]]:
    tenth = table[: len(table) // 10]
    for name, part, write in (
        ("tenth.csv", tenth, pd.DataFrame.to_csv),
        ("all.csv", table, pd.DataFrame.to_csv),
        ("all.parquet", table, pd.DataFrame.to_parquet),
        ("tenth.xlsx", tenth, pd.DataFrame.to_excel),
    ):
        write(part, path := folder / name, index=False)
        own, peer = measure.function(ours, path), measure.function(with_pandas, path)
        assert own.value == "answer", own
        label = f"{len(part):,} rows of {path.suffix}"
        yield [label, own.time, own.memory, peer.time, peer.memory]


def past_the_limits(folder: Path) -> Iterator[list[str]]:
    with (folder / "size.csv").open("wb") as file:
        file.truncate(LIMITS["bytes"] + 1)
    (folder / "rows.csv").write_text("a,b\n" + "1,x\n" * LIMITS["rows"])
    (folder / "columns.csv").write_text(("a," * LIMITS["columns"] + "a\n") * 3)
    (folder / "cells.csv").write_text("a," * 16_000 + "a\n" + "1,x\n" * 20_000)
    (folder / "answer.csv").write_text("a,b\n1," + "x" * (LIMITS["characters in a cell"] + 1))
    (folder / "line.csv").write_text("," * (LIMITS["characters in a line"] + 1))
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "near")
        sheet.write("XFD1048576", "far")
    with xlsxwriter.Workbook(folder / "repeats.xlsx") as book:
        book.add_worksheet().write_column("A1", ["x" * 32_000] * 70_000)
    with (
        zipfile.ZipFile(
            folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as zipped,
        zipped.open("xl/sharedStrings.xml", "w", force_zip64=True) as member,
    ):
        for _ in range(LIMITS["bytes when unpacked"] // 2**24 + 1):
            member.write(bytes(2**24))
    for path in sorted(folder.iterdir()):
        run = measure.function(ours, path, seconds=30, gib=1)
        limit = str(run.value).partition("limit of ")[2].partition(".")[0] or "not refused"
        yield [path.name, limit, run.time, run.memory]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as past:
        rows = large_files(export(options.data, options.rows), Path(large))
        measure.table(["File", "openends", "Memory", "pandas", "Memory"], rows)
        measure.table(["File", "Limit", "Refused in", "Memory"], past_the_limits(Path(past)))


if __name__ == "__main__":
    main()
