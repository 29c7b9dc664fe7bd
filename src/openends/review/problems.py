"""What the page is told about a failure."""

import logging
from dataclasses import dataclass

from openends.errors import Fixable


@dataclass(frozen=True)
class Problem:
    text: str
    setting: str = ""
    """The name of the form's control that would mend it."""

    @classmethod
    def of(cls, error: Exception) -> "Problem":
        """One line. A fault of ours also leaves its traceback in the terminal."""
        if isinstance(error, ValueError | OSError):
            setting = error.setting if isinstance(error, Fixable) else ""
            return cls(" ".join(str(error).split()), setting)
        logging.getLogger(__name__).error("Unexpected error", exc_info=error)
        name = type(error).__name__
        return cls(f"Something went wrong in openends ({name}). The terminal says more.")
