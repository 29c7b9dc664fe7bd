"""Names that a package imports on first use, so that a job loads only what it needs."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str, **modules: list[str]) -> Callable[[str], object]:
    """A `__getattr__` for `package`. Each keyword is one of its modules, with the names in it."""

    def find(name: str) -> object:
        for module, names in modules.items():
            if name in names:
                return getattr(import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find


def is_dask(value: object) -> bool:
    """Told without importing Dask."""
    return hasattr(value, "map_partitions")


def from_extra(module: str, extra: str, job: str) -> Any:
    """Import a module that only an extra installs, or say which extra that is."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{job} needs the extra openends[{extra}]. Install {module} beside openends."
        ) from error
