import re
from dataclasses import replace
from html.parser import HTMLParser

import pandas as pd
import pytest

from openends import Study
from openends.report import write_report
from openends.report.render import render
from openends.survey.summary import summarize


class Page(HTMLParser):
    def __init__(self, study):
        super().__init__()
        path = study.folder / "report.html"
        write_report(study, path)
        self.source, self.tags, self.text = path.read_text("utf-8"), [], ""
        self.feed(self.source)
        self.panels = {attributes.get("data-test") for _, attributes in self.tags} - {None}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_has_every_panel_and_loads_nothing(two_waves):
    two_waves.prefer(by=["region"], traits=["region"], score="rating")
    page = Page(two_waves)
    assert page.panels >= {"codes", "quotes", "pairs", "uncoded", "copies"}
    assert page.panels >= {"findings", "caution", "trend", "by-group", "prevalence", "score"}
    addresses = [v for _, named in page.tags for k, v in named.items() if k in ("href", "src")]
    assert all(address.startswith(("#", "data:")) for address in addresses)
    assert not re.search(r"url\(|@import", page.source)
    assert "default-src 'none'" in page.source


def test_a_draft_says_so_until_it_is_checked_and_then_has_intervals(tmp_path):
    table = pd.DataFrame(
        {"why": [f"the {word} {n}" for word in ("price", "staff") for n in range(90)]}
    )
    study = Study.create(
        table, tmp_path, columns=["why"], codebook=["Price", "Staff"], encoder="tfidf"
    )
    assert "unchecked draft" in Page(study).text
    study.decide_each(None, {one.id: one.codes for one in study.sample(None, 80)}, sampled=True)
    cell = study.crosstab().rows[0].cells[0]
    assert "unchecked draft" not in Page(study).text
    assert f"{cell.low:.0f}–{cell.high:.0f}%" in Page(study).text


def test_names_show_first_mention_spellings_and_rare_ones(tmp_path):
    lists = ["Zuta, Tramuvo"] * 30 + ["Tramuvo"] * 30 + ["tramuvoo", "Orvix", "Sarah"]
    options = {"columns": ["shops"], "kind": "names", "encoder": "tfidf"}
    page = Page(Study.create(pd.DataFrame({"shops": lists}), tmp_path, **options))
    assert page.panels >= {"spellings", "rare-names"} and "quotes" not in page.panels
    assert all(word in page.text for word in ("Named first", "tramuvoo", "Orvix"))
    assert "Sarah" not in page.text


def test_a_language_model_s_summary_is_marked_and_masked(study):
    now = study.snapshot()
    state = now.state.with_frame(0, summaries={1: "Dear. a@b.org"})
    page = render("report.html", report=summarize(replace(now, state=state)))
    assert "Written by a language model</span> Dear. [email]" in page


def test_answers_and_labels_stay_text(study):
    study.report.pin(None, study.select(words="alert")[0])
    study.report.add_finding("<i>Mine</i>")
    study.change(None, "Staff", label="<img src=x>", net="</table><i>", description="<u>x")
    page = Page(study)
    assert not {"script", "img", "i", "u"} & {tag for tag, _ in page.tags}
    assert "<script>alert(1)</script>" in page.text
    assert "<img src=x>" in page.text


def test_only_columns_that_were_asked_for_appear(study):
    assert not re.search("ZQ|asthma|diagnosis|Nordland|region|rating", Page(study).source)
    study.prefer(by=["region"])
    assert "Nordland" in Page(study).text
    assert not re.search("ZQ|asthma|diagnosis|rating", Page(study).source)


def test_contact_details_are_masked_unless_the_analyst_says_otherwise(study):
    study.rename(None, "Delivery", "Ask ann@example.org")
    study.report.pin(None, study.select(words="rude")[0])
    page = Page(study)
    assert "Write to [email] or call [number]" in page.text
    assert not re.search("example.org|7946", page.source)
    study.prefer(mask=False)
    assert "ann@example.org or call 020 7946 0958" in Page(study).text


def test_without_quotes_no_respondent_is_heard(study):
    study.prefer(quotes=False)
    page = Page(study)
    assert "Price" in page.text
    assert not re.search("too high|Lovely|rude|loyal|alert", page.text)


@pytest.mark.parametrize(
    "answers",
    [["", ""], ["fine"], ["no idea", "nothing"], ["the same"] * 30, ["long " * 20_000, "a\0b"]],
    ids=["blank", "one", "non-answers", "identical", "huge"],
)
def test_odd_surveys_give_a_small_page(answers, tmp_path):
    table = pd.DataFrame({"why": answers})
    page = Page(Study.create(table, tmp_path / "s", columns=["why"], encoder="tfidf"))
    assert "codes" in page.panels
    assert len(page.source) < 30_000
    assert not re.search(r"\bnan\b|None|\0", page.source)
