"""Code open-ended survey answers, with overlapping clustering."""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openends.coding import Code, Codebook, Coder
    from openends.survey import Study

__all__ = ["Code", "Codebook", "Coder", "Study"]
__version__ = "0.2.0"

_HOMES = {"Code": "coding", "Codebook": "coding", "Coder": "coding", "Study": "survey"}


def __getattr__(name: str) -> object:
    """Import on first use, so that `import openends` stays instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'openends' has no attribute {name!r}")
    return getattr(import_module(f"openends.{_HOMES[name]}"), name)
