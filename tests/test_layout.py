import ast
import subprocess
import sys
from pathlib import Path

import pytest

import openends

SOURCE = Path(openends.__file__).parent
LAYERS = [
    {"hashing", "metrics"},
    {"cluster", "cocluster"},
    {"text"},
    {"coding"},
    {"survey"},
    {"report"},
    {"review"},
    {"cli"},
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("package", sorted(set().union(*LAYERS)))
def test_a_package_imports_only_from_the_layers_below_it(package):
    level = next(level for level, layer in enumerate(LAYERS) if package in layer)
    barred = set().union(*LAYERS[level:]) - {package}
    names = {name for path in (SOURCE / package).rglob("*.py") for name in imported(path)}
    assert not barred & {name.split(".")[1] for name in names if name.startswith("openends.")}


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from openends.cli import main;"
        "main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "numpy", "onnxruntime", "pandas", "rich", "flask"} & set(loaded)
