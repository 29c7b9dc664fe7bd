import io
import shutil
import subprocess
import zipfile
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pptx
import pytest
from lxml import etree

from openends import Study


def deck_of(study, folder, **options):
    return pptx.Presentation(study.export(folder / "a.pptx", **options)[0])


def texts(slide):
    return {shape.name: shape.text for shape in slide.shapes if shape.has_text_frame}


def charts(deck):
    return [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Sixty long labels, half of them Chinese, by twelve groups."""
    labels = [
        ("服务员的态度和上菜速度" if n % 2 else "WAITING at the desk ") * 8 + str(n)
        for n in range(60)
    ]
    rng, question = np.random.default_rng(0), "请告诉我们您的意见 and your ideas, " * 12 + "please"
    answers = [f"{n} " + "菜品味道很好，但是等待的时间太长了" * 20 for n in range(60)]
    table = pd.DataFrame({question: answers * 10})
    table["branch"] = [f"北京分店 with a long name {n}" for n in rng.integers(0, 12, 600)]
    folder = tmp_path_factory.mktemp("crowded")
    study = Study.create(table, folder / "s", columns=[question], codebook=labels, encoder="tfidf")
    study.decide_each(None, {n: [n + 1] for n in range(60)})
    study.prefer(by=["branch"], title="客户满意度调查 " * 40)
    return study.export(folder / "a.pptx")[0]


def test_the_slides_and_their_bases(two_waves, tmp_path):
    two_waves.prefer(by=["region"], traits=["region"], score="rating", title="Members")
    slides = list(deck_of(two_waves, tmp_path).slides)
    titles = [slide.shapes.title.text for slide in slides]
    assert (titles[:3], titles[-1]) == (["Members", "Key findings", "why"], "Methods")
    topics = {texts(slide).get("Topic") for slide in slides}
    assert {"What people said", "Praise and complaint", "By region", "By wave"} < topics
    assert {
        "From wave to wave",
        "In their words",
        "What goes with a high or low score: rating",
    } < topics
    assert all(texts(slide)["Base"].startswith("Base: ") for slide in slides[1:])


def test_a_chart_holds_the_table_s_shares_and_its_labels_stay_text(study, tmp_path):
    study.rename(None, "Price", "=1+1 <b>")
    study.rename(None, "Staff", "mailto:x")
    chart, rows = charts(deck_of(study, tmp_path))[0], study.crosstab().rows
    assert list(chart.plots[0].categories) == [row.line.label for row in rows]
    assert chart.series[0].values == pytest.approx([row.cells[0].percent / 100 for row in rows])
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert [(c.data_type, c.hyperlink) for c in sheet["A"][1:]] == [("s", None)] * len(rows)
    assert [cell.value for cell in sheet["B"][1:]] == pytest.approx(chart.series[0].values)


def test_shapes_keep_to_the_slide_and_off_each_other(crowded):
    deck = pptx.Presentation(crowded)
    assert (
        sum(
            len(chart.plots[0].categories)
            for chart in charts(deck)
            if chart.series[0].name == "Share"
        )
        == 60
    )
    for slide in deck.slides:
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        assert all(
            min(b) >= 0 and b[2] <= deck.slide_width and b[3] <= deck.slide_height for b in boxes
        )
        for a, b in combinations(boxes, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@pytest.mark.skipif(not all(map(shutil.which, ["soffice", "pdftotext"])), reason="No LibreOffice")
def test_as_libreoffice_draws_it_no_word_leaves_its_shape(crowded):
    profile = f"-env:UserInstallation={(crowded.parent / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--convert-to", "pdf", crowded], cwd=crowded.parent, check=True
    )
    found = subprocess.check_output(["pdftotext", "-bbox", crowded.with_suffix(".pdf"), "-"])
    pages = etree.fromstring(found, etree.XMLParser(recover=True)).findall(".//{*}page")
    for slide, page in zip(pptx.Presentation(crowded).slides, pages, strict=True):
        boxes = np.array([(s.left, s.top, s.width, s.height) for s in slide.shapes]) / 12700
        for word in page:
            x, y = (np.array([float(word.get(a + e)) for e in ("Min", "Max")]) for a in "xy")
            across = (boxes[:, 0] - 12 < x[0]) & (x[1] < boxes[:, 0] + boxes[:, 2] + 12)
            assert (
                across & (boxes[:, 1] < y.mean()) & (y.mean() < boxes[:, 1] + boxes[:, 3])
            ).any()


def test_a_template_gives_its_look_but_not_its_slides(study, tmp_path):
    own = pptx.Presentation()
    own.slides.add_slide(own.slide_layouts[0]).shapes.title.text = "Another client"
    own.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(tmp_path / "own.potx", "w") as template:
        for name in source.namelist():
            part = source.read(name).replace(b".presentation.main", b".template.main")
            template.writestr(name, part)
    deck = deck_of(study, tmp_path, template=tmp_path / "own.potx")
    assert (deck.slide_width, len(deck.slide_layouts)) == (own.slide_width, 11)
    assert {slide.slide_layout.name for slide in deck.slides} == {"Title Slide", "Title Only"}
    with zipfile.ZipFile(tmp_path / "a.pptx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert not any("thumbnail" in name for name in parts)
    assert not any(b"Another client" in part for part in parts.values())
    assert not any(b"srgbClr" in parts[n] for n in parts if "/slides/" in n or "/charts/" in n)


def test_a_file_that_is_no_template_is_named(study, tmp_path):
    (tmp_path / "own.pptx").write_text("not a deck")
    (book,) = study.export(tmp_path / "book.xlsx")
    for template in (tmp_path / "own.pptx", book):
        with pytest.raises(ValueError, match=f"{template.name} cannot be read"):
            deck_of(study, tmp_path, template=template)
    assert not (tmp_path / "a.pptx").exists()
