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


def several(field: str) -> list[Path]:
    """Save the files of this field of the form."""
    paths = []
    for file in filter(None, request.files.getlist(field)):
        name = Path(file.filename or "").name.lstrip(".") or "export"
        paths.append(Path(tempfile.mkdtemp(prefix="upload-", dir=workspace().scratch), name))
        file.save(paths[-1])
    return paths


def received(field: str) -> Path | None:
    return next(iter(several(field)), None)


def required(field: str) -> Path:
    if (path := received(field)) is None:
        raise ValueError("Choose a file.")
    return path


def earlier() -> Path:
    """The upload that the form names by its folder."""
    for path in workspace().scratch.glob("upload-*/*"):
        if path.parent.name == request.form["upload"]:
            return path
    raise ValueError("The upload is gone. Reload the page and drop the file again.")
