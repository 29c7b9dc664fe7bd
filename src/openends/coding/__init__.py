"""Discovers, names, applies and learns codes."""

from typing import TYPE_CHECKING

from openends.coding.codebook import Code, Codebook

if TYPE_CHECKING:
    from openends.coding.coder import Coder

__all__ = ["Code", "Codebook", "Coder"]


def __getattr__(name: str) -> object:
    """Load the numerical libraries only for those who code."""
    if name != "Coder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from openends.coding.coder import Coder

    return Coder
