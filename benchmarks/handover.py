"""What a client receives of a large study, each file beside its library's bare write."""

import argparse
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import measure
import pandas as pd
import pptx
import pyarrow as pa
import pyarrow.csv
import pyreadstat
import xlsxwriter
from pptx.chart.data import CategoryChartData
from tables import make_study

from openends import Study


def bare_excel(frame: pd.DataFrame, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, list(frame))
        for row, cells in enumerate(frame.itertuples(index=False), 1):
            sheet.write_row(row, 0, cells)


def bare_deck(model: Path) -> Callable[[Path], None]:
    """The same slides, charts, tables and text, from finished values and without any format."""
    slides = []
    for slide in pptx.Presentation(model).slides:
        slides.append(shapes := [])
        for shape in slide.shapes:
            if shape.has_chart:
                data = CategoryChartData()
                data.categories = list(shape.chart.plots[0].categories)
                for series in shape.chart.series:
                    data.add_series(series.name, series.values)
                shapes.append((shape.chart.chart_type, data))
            elif shape.has_table:
                shapes.append([[cell.text for cell in row.cells] for row in shape.table.rows])
            else:
                shapes.append(shape.text)

    def write(path: Path) -> None:
        deck, box = pptx.Presentation(), (0, 0, 10**6, 10**6)
        for shapes in slides:
            added = deck.slides.add_slide(deck.slide_layouts[6]).shapes
            for shape in shapes:
                if isinstance(shape, tuple):
                    added.add_chart(shape[0], *box, shape[1])
                elif isinstance(shape, list):
                    table = added.add_table(len(shape), len(shape[0]), *box).table
                    for cell, text in zip(table.iter_cells(), sum(shape, []), strict=True):  # noqa: RUF017
                        cell.text = text
                else:
                    added.add_textbox(*box).text = shape
        deck.save(path)

    return write


def bare_archive(model: Path) -> Callable[[Path], None]:
    """The same finished parts, only zipped."""
    with zipfile.ZipFile(model) as archive:
        parts = [(one.filename, archive.read(one), one.compress_type) for one in archive.infolist()]

    def write(path: Path) -> None:
        with zipfile.ZipFile(path, "w", compresslevel=1) as archive:
            for part in parts:
                archive.writestr(*part)

    return write


def files(study: Study, folder: Path) -> Iterator[list[str]]:
    """The bare write starts from finished values in memory; ours starts from the study."""
    sav, deck, qdpx = (study.export(folder / f"first.{x}")[0] for x in ("sav", "pptx", "qdpx"))
    spss, _ = pyreadstat.read_sav(sav)
    binary, long, labels = (study.frame(layout=name) for name in ("binary", "long", "labels"))
    jobs: list[tuple[str, str, str | None, Callable[[Path], object]]] = [
        ("PowerPoint", "a.pptx", None, bare_deck(deck)),
        ("Excel", "a.xlsx", None, lambda path: bare_excel(labels, path)),
        ("SPSS", "a.sav", None, lambda path: pyreadstat.write_sav(spss, path, row_compress=True)),
        ("REFI-QDA project", "a.qdpx", None, bare_archive(qdpx)),
        ("CSV, 0/1", "a.csv", None, lambda path: pyarrow.csv.write_csv(pa.table(binary), path)),
        ("CSV, long", "b.csv", "long", lambda path: pyarrow.csv.write_csv(pa.table(long), path)),
        ("Parquet, 0/1", "a.parquet", None, binary.to_parquet),
    ]
    for name, file, layout, bare in jobs:
        path = folder / file
        ours = measure.best_time(
            lambda path=path, layout=layout: study.export(path, layout=layout, overwrite=True), 2
        )
        theirs = measure.best_time(lambda path=path, bare=bare: bare(path), 2)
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
        study.prefer(by=["plan"], score="rating")
        size = f"{len(study.responses()):,} answers, {len(study.codebook())} codes"
        measure.table([size, "openends", "Bare write", "Ratio"], files(study, Path(scratch)))


if __name__ == "__main__":
    main()
