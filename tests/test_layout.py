import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import openends

SOURCE = Path(openends.__file__).parent
LAYERS = [  # From the bottom. Under them all lie the single modules, such as `files`.
    "hashing metrics",
    "cluster cocluster",
    "text",
    "coding.reading",
    "coding.scoring",
    "coding.discovery",
    "coding",
    "assist formats",
    "survey.intake",
    "survey.store datasets",
    "survey.tables",
    "survey.summary",
    "survey.handover",
    "survey.study",
    "survey",
    "report",
    "review",
    "cli",
]
LEVELS = {name: level for level, layer in enumerate(LAYERS) for name in layer.split()}
TREES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in SOURCE.rglob("*.py")
}


def imported(module):
    """The modules that it names, for their types alone too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("openends"):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("openends.")
                home = name.rpartition(".")[0]
                found = (name, f"{name}.__init__", home, f"{home}.__init__")
                yield from [one for one in found if one in TREES][:1]


def package(module):
    return max((name for name in LEVELS if module.startswith(f"{name}.")), key=len, default=None)


def test_no_import_makes_a_cycle():
    TopologicalSorter({module: set(imported(module)) for module in TREES}).prepare()


def test_a_package_imports_only_from_the_layers_below_it():
    def is_upward(module, other):
        own, its = package(module), package(other)
        if own and its == "coding" and own.startswith("coding."):
            # What the coder's parts share, such as the codebook, lies under those that use it.
            return any(name.startswith(f"{own}.") for name in imported(other))
        return own != its and LEVELS.get(its, -2) >= LEVELS.get(own, -1)

    modules = set(TREES) - {"__init__", "__main__"}
    assert [(a, b) for a in modules for b in set(imported(a)) if is_upward(a, b)] == []
    assert {m.split(".")[0] for m in modules if "." in m} <= set(LEVELS)


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, times in names.items() if times > 1] == []


def test_only_the_command_names_its_flags():
    assert [
        (module, node.value)
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and package(module) != "cli"
        and re.search(r"\s--[a-z]{2}", str(node.value))
    ] == []


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from openends.cli import main;"
        "main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "numpy", "onnxruntime", "pandas", "rich", "flask"} & set(loaded)
