"""REFI-QDA codebooks, which NVivo, MAXQDA and ATLAS.ti exchange."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from openends.formats.headings import tidy

NAMESPACE = "urn:QDA-XML:codebook:1.0"
CODE, NET, QUESTION = "0e0ec0de", "0e0e0001", "0e0e0002"
"""How our GUIDs start. A code's ends in its number, which so survives other programs."""
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def qdc_entries(path: Path) -> Iterator[dict[str, Any]]:
    """The codes in a file, in order. A code that holds others is their net."""
    try:
        top = ElementTree.parse(path).getroot().find("{*}Codes")
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"{path.name} is damaged XML ({error}). Export it again.") from error
    pending = [(code, "", "") for code in reversed([] if top is None else top.findall("{*}Code"))]
    while pending:
        code, question, net = pending.pop()
        name, guid = tidy(code.get("name", "")), code.get("guid", "").strip("{}").lower()
        if children := code.findall("{*}Code"):
            place = (name, "") if guid.startswith(QUESTION) else (question, name)
            pending += [(child, *place) for child in reversed(children)]
        elif code.get("isCodable") not in ("false", "0"):
            ours = re.fullmatch(rf"{CODE}-.*-(\d{{12}})", guid)
            yield {
                "question": question,
                "number": int(ours[1]) if ours else None,
                "label": name,
                "net": net,
                "description": code.findtext("{*}Description", "").strip(),
            }
