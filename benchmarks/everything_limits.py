"""Commands with input past a limit. `reading.py` has the limits of an export."""

from pathlib import Path

from openends.coding.settings import MOST_CODES
from openends.formats.edges import MAX_BYTES, MAX_LINE
from openends.formats.limits import LIMITS
from openends.survey.study.wording import MAX_LABEL


def past_the_limits(folder: Path) -> dict[str, str]:
    """Write the input into `out`, in a folder of inputs. Returns each limit's command."""
    rows = LIMITS["rows"] + 1
    for name, text in {
        "codes.txt": "".join(f"Theme {n}\n" for n in range(MOST_CODES + 1)),
        "lines.txt": "".join(f"Theme {n}\n" for n in range(LIMITS["codes"] + 1)),
        "bytes.txt": "A long label\n" * (LIMITS["bytes in a codebook"] // 10),
        "line.txt": f"a b\nc {'d' * MAX_LINE}\n",
        "tall.mtx": f"%%MatrixMarket matrix coordinate real general\n{rows} 2 1\n1 1 1\n",
    }.items():
        (folder / "out" / name).write_text(text)
    with (folder / "out" / "huge.txt").open("wb") as file:
        file.truncate(MAX_BYTES + 1)  # A sparse file, which takes no room.
    code = "code survey.csv --out out/coded"
    return {
        "Codes to discover": f"{code} --codes {MOST_CODES + 1}",
        "Codes to apply": f"{code} --codebook out/codes.txt",
        "Codes in a file": f"{code} --codebook out/lines.txt",
        "Bytes in a codebook": f"{code} --codebook out/bytes.txt",
        "A label": f"edit rename study 1 {'x' * (MAX_LABEL + 1)}",
        "Bytes in an edge list": "communities out/huge.txt",
        "A line of an edge list": "communities out/line.txt",
        "Rows of Matrix Market": "cocluster out/tall.mtx",
    }
