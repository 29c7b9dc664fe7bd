"""Slides in a deck's own layouts, colours and fonts, and the text that goes on them."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR as COLOUR
from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.oxml.xmlchemy import OxmlElement
from pptx.presentation import Presentation
from pptx.slide import Slide, SlideLayout
from pptx.util import Emu, Pt

from openends.survey.handover.deck.fitting import LEADING, Box, clean, fitted, height_of, wrapped

TITLES = KIND.TITLE, KIND.CENTER_TITLE
FOOTERS = KIND.DATE, KIND.FOOTER, KIND.SLIDE_NUMBER
INSET = 7.2
"""Between a placeholder's edge and its text."""
INDENT = 16
ROOMY, LEAST_ROOM = 0.55, 170
"""The share of a slide's height that charts like to have, and the points that they need."""
NOTE_SIZE, NOTE_LINES = 9, 5


@dataclass(frozen=True)
class Paragraph:
    """`parts` are plain and bold by turns."""

    parts: Sequence[str]
    size: float = 16
    colour: COLOUR = COLOUR.TEXT_1
    bullet: bool = False
    is_heading: bool = False

    @classmethod
    def heading(cls, text: str, size: float = 16) -> Paragraph:
        return cls(["", text], size, COLOUR.ACCENT_1, is_heading=True)

    @property
    def gap(self) -> float:
        """The space above it."""
        return self.size * (0.9 if self.is_heading else 0.4 if self.bullet else 0.7)

    def height(self, width: float) -> float:
        return self.gap + height_of("".join(self.parts), width - INDENT * self.bullet, self.size)


def flow(paragraphs: Iterable[Paragraph], box: Box) -> list[list[Paragraph]]:
    """Paragraphs by page. A heading stays with what follows, and is repeated if that goes on."""
    found: list[list[Paragraph]] = [[]]
    heading: list[Paragraph] = []
    for one in (part for whole in paragraphs for part in _parts(whole, box)):
        heading = [one] if one.is_heading else heading
        if sum(each.height(box.width) for each in (*found[-1], one)) > box.height and found[-1]:
            found[-1] = found[-1][:-1] if found[-1][-1].is_heading else found[-1]
            found.append([] if one.is_heading else list(heading))
        found[-1].append(one)
    return [page for page in found if page]


def _parts(paragraph: Paragraph, box: Box) -> list[Paragraph]:
    """One that is too long for a page, in pieces."""
    lines = wrapped("".join(paragraph.parts), box.width - INDENT, paragraph.size)
    most = max(int(0.7 * box.height / paragraph.size / LEADING), 1)
    if len(lines) <= most:
        return [paragraph]
    starts = range(0, len(lines), most)
    return [replace(paragraph, parts=["".join(lines[n : n + most])]) for n in starts]


def write(slide: Slide, box: Box, paragraphs: Sequence[Paragraph], name: str) -> Any:
    shape = slide.shapes.add_textbox(*map(Pt, box))
    shape.name, frame = name, shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Emu(0)
    for place, one in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.space_before = Pt(one.gap if place else 0)
        if one.bullet:
            style = paragraph._p.get_or_add_pPr()
            style.attrib.update({"marL": str(Pt(INDENT)), "indent": str(-Pt(INDENT))})
            style.append(bullet := OxmlElement("a:buChar"))
            bullet.set("char", "•")
        for turn, text in enumerate(one.parts):
            if text:
                run = paragraph.add_run()
                run.text, run.font.size, run.font.bold = clean(text), Pt(one.size), turn % 2 == 1
                run.font.color.theme_color = one.colour
    return frame


class Canvas:
    """Adds slides to a deck, within the area that its master gives to content."""

    def __init__(self, deck: Presentation) -> None:
        layouts = (layout for master in deck.slide_masters for layout in master.slide_layouts)
        if not (titled := [one for one in layouts if _placeholder(one, *TITLES)]):
            raise ValueError("The template has no layout with a title. Choose another.")
        self.deck = deck
        self._page = Box(0, 0, Emu(deck.slide_width or 0).pt, Emu(deck.slide_height or 0).pt)
        self._cover = next((one for one in titled if _placeholder(one, KIND.SUBTITLE)), titled[0])
        self._layout = min(titled, key=self._unfitness)
        area = self._area_of(self._layout)
        if area.height < LEAST_ROOM:
            raise ValueError("The template has no layout with room for a chart under its title.")
        self._area = area._replace(left=area.left + INSET, width=area.width - 2 * INSET)

    def _area_of(self, layout: SlideLayout) -> Box:
        """What the master gives to content, below the layout's title and above its footers."""
        _, _, width, height = self._page
        title, body = (
            _box(_placeholder(layout, *TITLES)),
            _placeholder(layout.slide_master, KIND.BODY),
        )
        area = _box(body) if body else Box(0.05 * width, 0, 0.9 * width, 0.93 * height)
        feet = [_box(one).top for one in _placeholders(layout, *FOOTERS)]
        bottom = min(area.bottom, height, *(foot for foot in feet if foot > height / 2))
        return area.rows(max(title.bottom, area.top - 12), bottom)

    def _unfitness(self, layout: SlideLayout) -> tuple[bool, int, float]:
        """The best layout for our charts has room under its title, and little else."""
        room = self._area_of(layout).height
        others = len(layout.placeholders) - len(_placeholders(layout, *FOOTERS))
        return room < ROOMY * self._page.height, others, -room

    def cover(self, title: str, subtitle: str) -> None:
        slide = self.deck.slides.add_slide(self._cover)
        _fill(slide.shapes.title, title, 40)
        if below := _placeholder(slide, KIND.SUBTITLE, KIND.BODY):
            _fill(below, subtitle, 20)
        _drop_empty(slide)

    def room(self, topic: str, note: str) -> Box:
        """What is left for content on a slide with these above and below."""
        area, most = self._area, NOTE_LINES * NOTE_SIZE * LEADING
        taken = min(height_of(note, area.width, NOTE_SIZE), most) + 6
        return area.rows(area.top + 28 * bool(topic), area.bottom - taken)

    def slide(self, title: str, topic: str, note: str) -> tuple[Slide, Box]:
        slide, area, room = (
            self.deck.slides.add_slide(self._layout),
            self._area,
            self.room(topic, note),
        )
        sizes = self._layout.slide_master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr/*/@sz")
        _fill(slide.shapes.title, title, min(int(sizes[0]) / 100 if sizes else 28, 28))
        _drop_empty(slide)
        if topic:
            box = area.rows(area.top, room.top - 4)
            write(slide, box, [Paragraph.heading(*fitted(topic, box, 16, 12))], "Topic")
        box = area.rows(room.bottom + 5, area.bottom)
        text, size = fitted(note, box, NOTE_SIZE, NOTE_SIZE)
        write(slide, box, [Paragraph([text], size)], "Base").vertical_anchor = MSO_ANCHOR.BOTTOM
        if number := _placeholder(self._layout, KIND.SLIDE_NUMBER):
            twin = copy.deepcopy(number.element)
            twin.xpath(".//p:cNvPr")[0].set("id", str(1 + max(s.shape_id for s in slide.shapes)))
            slide.shapes.element.insert_element_before(twin, "p:extLst")
        return slide, room


def _placeholder(owner: Any, *kinds: KIND) -> Any:
    return next(iter(_placeholders(owner, *kinds)), None)


def _placeholders(owner: Any, *kinds: KIND) -> list[Any]:
    return [one for one in owner.placeholders if one.placeholder_format.type in kinds]


def _box(shape: Any) -> Box:
    return Box(*(Emu(n or 0).pt for n in (shape.left, shape.top, shape.width, shape.height)))


def _fill(shape: Any, text: str, largest: float) -> None:
    box = _box(shape)
    inner = box._replace(width=0.92 * box.width - 2 * INSET, height=box.height - INSET)  # If bold.
    shape.text, size = fitted(text, inner, round(largest), 14)
    for run in shape.text_frame.paragraphs[0].runs:
        run.font.size = Pt(size)


def _drop_empty(slide: Slide) -> None:
    for shape in list(slide.placeholders):
        if not (shape.has_text_frame and shape.text_frame.text):
            shape.element.getparent().remove(shape.element)
