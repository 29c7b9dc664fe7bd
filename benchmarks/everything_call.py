"""The process in which `everything.py` makes one library call, on each size in turn."""

import json
import os
import pickle
import re
import sys
import time
from importlib import import_module
from pathlib import Path

import measure

import openends

PACKAGES = "cluster", "cocluster", "hashing", "metrics", "report", "text"


def given(name: str) -> object:
    """What a name in a call stands for, if anything. Only what a call names is loaded."""
    if name in PACKAGES:
        return import_module(f"openends.{name}")
    if name in ("Coder", "Study"):
        return getattr(openends, name)
    if name == "study":
        return openends.Study("study")
    if name == "coder":
        return openends.Coder.load("coder.bin", cache="study/.vectors")
    if (path := Path(f"{name}.pickle")).exists():
        return pickle.loads(path.read_bytes())
    return None


def main(call: str, clock: str, started: str, *folders: str) -> None:
    """The first size is timed from the start of the process, and the others for the call alone."""
    now, costs = getattr(time, clock), []
    setup, _, timed = call.rpartition(" | ")
    for folder in folders:
        os.chdir(folder)
        names = {name: given(name) for name in set(re.findall(r"(?<![\w.'/])\w+", call))}
        names = {name: value for name, value in names.items() if value is not None}
        exec(setup, names)
        start = now() if costs else float(started)
        exec(timed, names)
        costs.append((now() - start, measure.high_water_mib(os.getpid())))
    print("\n", json.dumps(costs))


if __name__ == "__main__":
    main(*sys.argv[1:])
