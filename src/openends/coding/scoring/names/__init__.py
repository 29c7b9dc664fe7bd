"""Questions that ask for names, coded by what is written. None of this needs a model.

`fitting` chains `gathering` (items), `sifting` (which of them are names) and `kinds`. `matcher`
then codes any text, through a `lexicon`.
"""

from openends.coding.scoring.names.fitting import fit_names
from openends.coding.scoring.names.listing import UNLISTED
from openends.coding.scoring.names.matcher import Names

__all__ = ["UNLISTED", "Names", "fit_names"]
