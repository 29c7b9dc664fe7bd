import inspect
import re
from pathlib import Path

import pytest

from openends import Codebook, Study

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")


@pytest.mark.parametrize("kind", [Codebook, Study])
def test_the_reference_has_every_member_with_its_parameters(kind):
    for name in (name for name in dir(kind) if not name.startswith("_")):
        entry = name
        if callable(member := getattr(kind, name)):
            names = [p for p in inspect.signature(member).parameters if p not in ("self", "study")]
            entry = f"{name}({', '.join(names)})"
        assert f"`{entry}`" in re.sub(r"\*", "", PAGE)
