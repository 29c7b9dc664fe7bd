"""The empty deck that slides are added to: the user's template, or our own plain one."""

from __future__ import annotations

import io
import re
import zipfile
from os import PathLike
from pathlib import Path

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.presentation import Presentation
from pptx.util import Pt

from openends.survey.handover.deck.fitting import Box

LARGEST = 200 * 2**20
"""The bytes of a template, unpacked."""
COLOURS = {
    "dk1": "1B2422",
    "dk2": "0C4A47",
    "lt2": "F1F0EB",
    "accent1": "35807A",
    "accent2": "E3855C",
    "accent3": "5B9BD5",
    "accent4": "C9A227",
    "accent5": "7D5BA6",
    "accent6": "8B918E",
}
WIDTH, HEIGHT = 960, 540
PLACES = {
    PP_PLACEHOLDER.TITLE: Box(41, 20, 878, 62),
    PP_PLACEHOLDER.BODY: Box(41, 86, 878, 420),
    PP_PLACEHOLDER.CENTER_TITLE: Box(80, 130, 800, 160),
    PP_PLACEHOLDER.SUBTITLE: Box(80, 300, 800, 130),
    PP_PLACEHOLDER.DATE: Box(41, 510, 160, 22),
    PP_PLACEHOLDER.FOOTER: Box(280, 510, 400, 22),
    PP_PLACEHOLDER.SLIDE_NUMBER: Box(819, 510, 100, 22),
}
KEPT_LAYOUTS = "Title Slide", "Title and Content", "Title Only", "Blank"


def from_template(path: str | PathLike[str]) -> Presentation:
    """The masters and layouts of a .pptx or .potx file, without its slides."""
    try:
        deck = pptx.Presentation(_as_presentation(Path(path)))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise ValueError(
            f"{Path(path).name} cannot be read as a PowerPoint template. Save it as .pptx or .potx."
        ) from error
    return _without_slides(deck)


def _as_presentation(path: Path) -> io.BytesIO:
    """A template differs from a presentation in its declared type, which python-pptx refuses."""
    content = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(content, "w") as copy:
        if sum(entry.file_size for entry in source.infolist()) > LARGEST:
            raise OSError(f"{path.name} holds over {LARGEST >> 20} MiB. Take its slides out.")
        for name in source.namelist():
            part = source.read(name)
            if name == "[Content_Types].xml":
                part = part.replace(b".template.main+xml", b".presentation.main+xml")
            copy.writestr(name, part)
    return content


def _without_slides(deck: Presentation) -> Presentation:
    package = deck.part.package
    for key, relationship in list(package._rels.items()):
        if relationship.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT:
            package.drop_rel(key)  # Its properties and its thumbnail tell of the slides too.
    for slide in deck.element.xpath("p:sldIdLst/p:sldId"):
        deck.part.drop_rel(slide.rId)
        slide.getparent().remove(slide)
    for stale in deck.element.xpath("p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"):
        stale.getparent().remove(stale)  # They name the slides that have gone.
    return deck


def plain() -> Presentation:
    """python-pptx's own template, made wide and given our colours."""
    deck = _without_slides(pptx.Presentation())
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.xpath("p:sldSz")[0].attrib.pop("type", None)
    master = deck.slide_master
    for layout in list(deck.slide_layouts):
        if layout.name not in KEPT_LAYOUTS:
            deck.slide_layouts.remove(layout)
    for shape in (*master.placeholders, *deck.slide_layouts[0].placeholders):
        place = PLACES[shape.placeholder_format.type]
        shape.left, shape.top, shape.width, shape.height = map(Pt, place)
    title = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")[0]
    title.set("algn", "l")
    master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr/a:defRPr")[0].attrib.update(
        {"sz": "2400", "b": "1"}
    )
    for paragraph in deck.slide_layouts[0].element.xpath(".//a:lstStyle/a:lvl1pPr[@algn]"):
        paragraph.set("algn", "l")
    for tint in deck.slide_layouts[0].element.xpath(".//a:tint"):
        tint.getparent().remove(tint)
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode()
    for name, colour in COLOURS.items():
        xml = re.sub(f"(?s)(<a:{name}>).*?(</a:{name}>)", rf'\1<a:srgbClr val="{colour}"/>\2', xml)
    theme.blob = xml.encode()
    return deck
