"""What programs and survey tools write where there is no value."""

import re

_BELOW = (-999, -998, -997, -99, -98, -97, -88, -77, -66, -9, -8)
NO_OPINION = (*_BELOW, 77, 88, 97, 98, 99, 997, 998, 999)
"""Numbers for "skipped", "don't know" or "refused". They may also be plain numbers."""

MARKER = re.compile(
    rf"(?i)(?:{'|'.join(map(str, _BELOW))})(?:\.0+)?|"
    r"nan|#?null!?|#n/a|<na>|\\N|\{empty\}"
)
"""Nobody types these."""
R_MARKER = "NA"
"""People type this too, so only the rest of a file shows that it marks a missing value."""
ERROR = re.compile(r"(?i)#(?:name|nom|naam|nome|¿nombre)\?|#(?:value|ref|error|num|div/0)!")
"""What a spreadsheet leaves of a text that it took for a formula, such as "- too slow"."""


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value, in a column where nobody writes words."""
    if cell[:1] == "-" and cell[1:2].isdigit():
        return False
    is_plain = cell.upper() in ("", "-", "N/A", R_MARKER)
    return is_plain or bool(MARKER.fullmatch(cell) or ERROR.fullmatch(cell))
