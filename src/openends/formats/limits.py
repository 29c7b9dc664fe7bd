"""The largest input that is read. Anything past a limit is refused before it fills the memory."""

from pathlib import Path

LIMITS = {
    "bytes": 2**31,
    "bytes when unpacked": 2**31,
    "rows": 10_000_000,
    "columns": 16_384,
    "cells": 200_000_000,
    "cells in a sheet": 50_000_000,
    "characters in a cell": 1_000_000,
    "characters in a line": 20_000_000,
    "bytes in a codebook": 20_000_000,
    "codes": 5_000,
}


def check(path: Path, what: str, amount: int) -> None:
    """Refuse a file that has more of `what` than `LIMITS` allows."""
    if amount > LIMITS[what]:
        raise ValueError(
            f"{path.name} is past the limit of {LIMITS[what]:,} {what}. "
            "Remove what is not needed, or split the file."
        )


def check_shape(path: Path, rows: int, columns: int) -> None:
    check(path, "rows", rows)
    check(path, "columns", columns)
    check(path, "cells", rows * columns)
