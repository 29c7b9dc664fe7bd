import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_coder_page_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/coder.md").read_text("utf-8"), re.S)
    names = {}
    exec("\n".join(blocks), names)
    assert names["table"][:2].tolist() == [[True, False, False], [False, True, True]]
    assert names["edited"].codebook_.labels == ["Price", "Staff", "Opening hours"]


@pytest.mark.parametrize(
    "module", ["", ".cluster", ".cocluster", ".hashing", ".metrics", ".report", ".text"]
)
def test_the_reference_has_every_public_name(module):
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    assert [
        n for n in import_module(f"openends{module}").__all__ if f"`{n}`" not in reference
    ] == []


@pytest.mark.parametrize("script", sorted(ROOT.glob("benchmarks/*.py")), ids=lambda path: path.name)
def test_a_benchmark_imports_only_names_that_exist(script):
    for node in ast.walk(ast.parse(script.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("openends"):
            exec(ast.unparse(node), {})
