import inspect
import re
from pathlib import Path

import pytest

from openends import Codebook, Study

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")


@pytest.mark.parametrize("kind", [Codebook, Study])
def test_the_reference_has_every_member_with_its_parameters(kind):
    for name in (name for name in dir(kind) if not name.startswith("_")):
        entry = rf"`{name}`"
        if callable(member := getattr(kind, name)):
            parameters = inspect.signature(member).parameters.values()
            names = [p.name for p in parameters if p.name != "self" and p.kind != p.VAR_KEYWORD]
            entry = rf"`{name}\({'(, .+)?, '.join(names)}"
        assert re.search(entry, PAGE.replace("*", ""))
