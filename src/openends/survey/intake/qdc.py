"""REFI-QDA codebooks, which NVivo, MAXQDA and ATLAS.ti exchange."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from openends import __version__
from openends.coding.codebook import Codebook
from openends.files import atomic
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


def write_qdc(codebooks: Mapping[str, Codebook], path: str | PathLike[str]) -> None:
    """Write each question's codebook, in a folder of its own if there are several."""
    codebooks = {question: codebook for question, codebook in codebooks.items() if codebook}
    if not codebooks:
        raise ValueError("There are no codes to write. Add one first.")
    root = ElementTree.Element("CodeBook", xmlns=NAMESPACE, origin=f"openends {__version__}")
    top = ElementTree.SubElement(root, "Codes")
    for question, codebook in codebooks.items():
        folder = top if len(codebooks) == 1 else _add(top, question, QUESTION, question)
        nets = {"": folder}
        for code in codebook:
            if code.net not in nets:
                nets[code.net] = _add(folder, code.net, NET, f"{question}\0{code.net}")
            element = _add(nets[code.net], code.label, CODE, question, code.number)
            if code.description:
                ElementTree.SubElement(element, "Description").text = _safe(code.description)
    ElementTree.indent(root)
    with atomic(path) as draft:
        ElementTree.ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def _add(
    parent: ElementTree.Element, name: str, kind: str, owner: str, number: int = 0
) -> ElementTree.Element:
    digits = hashlib.sha256(owner.encode()).hexdigest()
    guid = f"{kind}-{digits[:4]}-4{digits[4:7]}-8{digits[7:10]}-{number:012d}".upper()
    codable = str(kind == CODE).lower()
    return ElementTree.SubElement(parent, "Code", guid=guid, name=_safe(name), isCodable=codable)


def _safe(text: str) -> str:
    return NOT_XML.sub("\ufffd", text)
