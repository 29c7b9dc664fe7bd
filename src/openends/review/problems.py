"""What the page is told about a failure."""

import logging
from dataclasses import dataclass

from openends.errors import Fixable
from openends.survey.store.records import Conflict


@dataclass(frozen=True)
class Problem:
    text: str
    setting: str = ""
    """The name of the form's control that would mend it."""
    conflict: bool = False
    """The study has moved on, so the page must show it anew before the person tries again."""

    @classmethod
    def of(cls, error: Exception) -> "Problem":
        """One line. A fault of ours also leaves its traceback in the terminal."""
        if isinstance(error, ValueError | OSError):
            setting = error.setting if isinstance(error, Fixable) else ""
            return cls(" ".join(str(error).split()), setting, isinstance(error, Conflict))
        logging.getLogger(__name__).error("Unexpected error", exc_info=error)
        name = type(error).__name__
        return cls(f"Something went wrong in openends ({name}). The terminal says more.")
