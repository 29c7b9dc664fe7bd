"""Discovers, names, applies and learns codes."""

from typing import TYPE_CHECKING

from openends.coding.codebook import Code, Codebook
from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.coding.coder import Coder

__all__ = ["Code", "Codebook", "Coder"]
__getattr__ = on_first_use(__name__, coder=["Coder"])
