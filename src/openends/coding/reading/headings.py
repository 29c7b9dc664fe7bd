"""Headings that English surveys on many subjects need, such as "Waiting time" or "Workload"."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Heading(NamedTuple):
    label: str
    net: str
    cues: tuple[str, ...]


@cache
def headings() -> tuple[Heading, ...]:
    nets = tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8"))
    return tuple(
        Heading(label, net, tuple(cues.split(", ")))
        for net, listed in nets.items()
        for label, cues in listed.items()
    )
