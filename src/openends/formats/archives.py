"""A zip that holds an export, as survey tools send them."""

from __future__ import annotations

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from openends.errors import Fixable
from openends.formats import limits
from openends.formats.headings import listed

TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".sav", ".zsav", ".por", ".dta", ".parquet")


def is_archive(path: Path) -> bool:
    """Whether a file is a zip, but no workbook."""
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(name.startswith(("xl/", "mimetype")) for name in archive.namelist())
    except zipfile.BadZipFile:
        return False


@contextmanager
def unpacked(path: Path, name: str | None) -> Iterator[tuple[Path, str | None]]:
    """The only table in a zip, or the one that `name` means; and `name` if it is still unused."""
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        member, name = _member(path, archive, name)
        limits.check(path, "bytes when unpacked", member.file_size)
        plain = "".join("_" if c in '\\:*?"<>|' else c for c in PurePosixPath(member.filename).name)
        table = Path(folder, plain[-100:])
        try:
            with archive.open(member) as source, table.open("wb") as target:
                shutil.copyfileobj(source, target)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise ValueError(
                f"{path.name} is damaged or has a password. Unpack it first."
            ) from error
        yield table, name


def _member(
    path: Path, archive: zipfile.ZipFile, name: str | None
) -> tuple[zipfile.ZipInfo, str | None]:
    files = {
        member.filename: member
        for member in archive.infolist()
        if not PurePosixPath(member.filename).name.startswith((".", "~$"))
    }
    tables = [file for file in files if file.lower().endswith(TABLES)]
    tables = tables or [file for file in files if file.lower().endswith(".txt")]
    if named := [file for file in tables if name in (file, PurePosixPath(file).name)]:
        return files[named[0]], None
    if len(tables) == 1:
        return files[tables[0]], name
    if not tables:
        raise ValueError(f"{path.name} holds no table. Export the responses as CSV or Excel.")
    raise Fixable(f"{path.name} holds several tables: {listed(tables)}. Name one.", "sheet", tables)
