"""Files that the page sends. Each keeps its name, in a private folder of its own."""

from __future__ import annotations

import tempfile
from pathlib import Path

from flask import request

from openends.review.context import workspace

LIMIT = 500 * 10**6
TOO_LARGE = (
    f"The file is past the limit of {LIMIT // 10**6} MB. "
    "Export it again with only the columns that you need, or zip it."
)


def received(field: str) -> Path | None:
    """Save the file of this field of the form, if one was chosen."""
    if not (file := request.files.get(field)):
        return None
    name = Path(file.filename or "").name.lstrip(".") or "export"
    path = Path(tempfile.mkdtemp(prefix="upload-", dir=workspace().scratch), name)
    file.save(path)
    return path


def required(field: str) -> Path:
    if (path := received(field)) is None:
        raise ValueError("Choose a file.")
    return path


def earlier() -> Path:
    """The upload that the form names by its folder."""
    for path in workspace().scratch.glob("upload-*/*"):
        if path.parent.name == request.values["upload"]:
            return path
    raise ValueError("The upload is gone. Reload the page and drop the file again.")
