"""What the page says about a failure."""

import logging


def explain(error: Exception) -> str:
    """One line. A fault of ours also leaves its traceback in the terminal."""
    if isinstance(error, ValueError | OSError):
        return " ".join(str(error).split())
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Something went wrong in openends ({type(error).__name__}). The terminal says more."
