"""`openends code --scheduler`: a partitioned Parquet set, coded on a Dask cluster."""

from pathlib import Path
from typing import Any

from openends.cli.group import progress_bar
from openends.cli.listing import say, table
from openends.lazy import from_extra

FOR_STUDIES = {
    "coded": "--coded",
    "share": "--one-codebook",
    "wave": "--wave",
    "sheet": "--sheet",
    "encoding": "--encoding",
    "header": "--header",
    "all_rows": "--all-rows",
}


def code_on_cluster(address: str, source: Path, out: Path | None, options: dict[str, Any]) -> None:
    for name, flag in FOR_STUDIES.items():
        if options.pop(name, None):
            raise ValueError(f"{flag} does not work with --scheduler. Leave one of them out.")
    client = from_extra("distributed", "dask", "--scheduler").Client
    from openends.report import write_report
    from openends.survey.partitioned import code_parquet

    out = out or Path(f"{source.stem}-coded")
    with client(address, timeout=15), progress_bar():
        results = code_parquet(source, out, report=write_report, **options)
    for question, codes in results.codebook.groupby("question", sort=False):
        say(str(question), bold=True)
        shown = codes[["number", "label", "count", "percent"]].itertuples(index=False)
        table(["No.", "Code", "Count", "%"], shown, right=[0, 2, 3])
    for note in results.notes:
        say(note)
    say(f"Wrote report.html, coded/, codebook.csv, tables.csv, quotes.csv and the coders in {out}")
