"""Questions that ask for names, coded by what is written. None of this needs a model."""

from openends.coding.scoring.names.fitting import fit_names
from openends.coding.scoring.names.matcher import UNLISTED, Names

__all__ = ["UNLISTED", "Names", "fit_names"]
