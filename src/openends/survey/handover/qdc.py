"""Writes REFI-QDA codebooks, which NVivo, MAXQDA and ATLAS.ti exchange."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from os import PathLike
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from openends import __version__
from openends.coding.codebook import Codebook
from openends.files import atomic
from openends.survey.intake.qdc import CODE, NAMESPACE, NET, NOT_XML, QUESTION


def write_qdc(codebooks: Mapping[str, Codebook], path: str | PathLike[str]) -> None:
    root = Element("CodeBook", xmlns=NAMESPACE, origin=f"openends {__version__}")
    root.append(codes_element(codebooks))
    ElementTree.indent(root)
    with atomic(path) as draft:
        ElementTree.ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def codes_element(codebooks: Mapping[str, Codebook]) -> Element:
    """Each question's codebook, in a folder of its own if there are several."""
    codebooks = {question: codebook for question, codebook in codebooks.items() if codebook}
    if not codebooks:
        raise ValueError("There are no codes to write. Add one first.")
    top = Element("Codes")
    for question, codebook in codebooks.items():
        nets = {"": top if len(codebooks) == 1 else _add(top, question, _guid(QUESTION, question))}
        for code in codebook:
            if code.net not in nets:
                nets[code.net] = _add(nets[""], code.net, _guid(NET, f"{question}\0{code.net}"))
            element = _add(nets[code.net], code.label, code_guid(question, code.number))
            if code.description:
                SubElement(element, "Description").text = as_xml(code.description)
    return top


@lru_cache(maxsize=4096)
def code_guid(question: str, number: int) -> str:
    return _guid(CODE, question, number)


def as_xml(text: str) -> str:
    return NOT_XML.sub("\ufffd", text)


def _guid(kind: str, owner: str, number: int = 0) -> str:
    digits = hashlib.sha256(owner.encode()).hexdigest()
    return f"{kind}-{digits[:4]}-4{digits[4:7]}-8{digits[7:10]}-{number:012d}".upper()


def _add(parent: Element, name: str, guid: str) -> Element:
    codable = str(guid.lower().startswith(CODE)).lower()
    return SubElement(parent, "Code", guid=guid, name=as_xml(name), isCodable=codable)
