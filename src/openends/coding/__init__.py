"""Discovers, names, applies and learns codes."""

from typing import TYPE_CHECKING

from openends.coding.codebook import Code, Codebook
from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.coding.coder import Coder
    from openends.coding.examples import Example
    from openends.coding.result import Coding

__all__ = ["Code", "Codebook", "Coder", "Coding", "Example"]
__getattr__ = on_first_use(__name__, coder=["Coder"], examples=["Example"], result=["Coding"])
