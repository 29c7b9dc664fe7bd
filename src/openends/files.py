"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path, which replaces `path` once the block has written it in full."""
    path = Path(path)
    draft = path.with_name(f".{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(path.stat().st_mode & 0o777 | 0o200 if path.is_file() else 0o666)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise OSError(
            f"{path} could not be written ({reason}). "
            "Check that its folder exists, the disk has room and no program has it open."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
