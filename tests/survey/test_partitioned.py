from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from openends import Coder, Study
from openends.assist.replies import Passage
from openends.report import write_report
from openends.survey.partitioned import code_parquet

dd = pytest.importorskip("dask.dataframe")


def test_boxes_are_united_as_in_a_study(tracker, tmp_path):
    answers = tracker.table()["why"]
    table = pd.DataFrame({"Wish 1": answers[:200], "Wish 2": answers[200:400].tolist()})
    table.insert(0, "id", table.index * 10.0)
    dd.from_pandas(table, npartitions=3).to_parquet(tmp_path / "set", write_index=False)
    (frame := tmp_path / "frame.txt").write_text("Price\nFees\nStaff\n")
    options = {"columns": ["Wish"], "codebook": frame, "encoder": "tfidf"}
    code_parquet(tmp_path / "set", tmp_path / "there", **options)
    Study.create(table, tmp_path / "here", **options).write_views()

    def read(name):
        return pd.read_csv(tmp_path / name, dtype=str, keep_default_na=False)

    lines = pd.read_parquet(tmp_path / "there/coded")
    assert lines.to_dict("list") == read("here/coded.csv").to_dict("list")
    assert len(lines) == 200 and lines["codes"].str.contains(";").any()
    assert read("there/codebook.csv").iloc[:, :7].equals(read("here/codebook.csv").iloc[:, :7])
    assert read("there/codebook.csv")["example_1"].all()


@pytest.fixture
def pilot(tracker, tmp_path):
    """A corrected study with a rule and a net, and its own rows as a partitioned set."""
    answers = tracker.table()["why"][:300]
    table = pd.DataFrame({"why": answers, "w": 0.5 + answers.index % 4})
    table["region"] = np.where(answers.str.contains("price|fee", case=False), "North", "south")
    table.loc[::7, "region"], table.loc[::50, "region"] = "South", ""
    table.loc[:2, "why"] = "Staff were rude, write to me at ann@example.com"
    table.loc[3, "why"] = "The staff, and Mr Kowalczyk most of all, were rude"
    table["email"] = [f"p{n}@example.com" for n in table.index]
    frame = ["Price", "Fees", "Staff", "Other"]
    study = Study.create(table, columns=["why"], codebook=frame, weight="w", encoder="tfidf")
    study.change(None, "Price", net="Money")
    study.change(None, "Fees", net="Money", always=["parking"])
    return study, dd.from_pandas(table, npartitions=5)


def figures(table):

    def rounded(record):
        values = vars(record).values()
        return [round(value, 6) if isinstance(value, float) else value for value in values]

    rows = [(row.line, [rounded(replace(c, z=())) for c in row.cells]) for row in table.rows]
    return [rounded(base) for base in table.bases], rows, table.weighted


def assert_as_in_a_wave(study, table, out, **options):
    """Gives the set's summary of its one question."""
    parts = dd.from_pandas(table, npartitions=5)
    results = code_parquet(
        dd.concat([parts.partitions[0].sample(frac=0), parts]), out, study=study, **options
    )
    study.add_wave(table, "Set", all_rows=True)
    (section,) = results.summary.sections
    for _, there in section.figures.titled():
        here = study.crosstab(None, there.by, wave="Set", mentions=there.mentions)
        assert figures(there) == figures(here)
        assert there.note == here.note.replace(" in Set", "")
    pairs = [(p.first, p.second, p.count, pytest.approx(p.lift)) for p in study.pairs(wave="Set")]
    assert [(p.first, p.second, p.count, p.lift) for p in section.figures.pairs] == pairs[:6]
    responses = study.responses()
    codes = responses.joined({number: str(number) for number in responses.codebook.numbers})
    assert pd.read_parquet(out / "coded")["codes"].tolist() == codes[-len(table) :].tolist()
    return section


def test_a_set_gets_the_figures_of_a_wave(pilot, tmp_path):
    study, parts = pilot
    study.prefer(min_count=25)
    study.decide(None, study.select(words="zebras"), ["Price", "Staff"], tone={"Staff": 1})
    study.confirm(None, [answer.id for answer in study.sample(None, 15)], sampled=True)
    (pupil,) = study._pupils(None)
    pupil.standing()
    judged = study.select(words="parking")[:5] + study.select(words="zebras")
    pupil.take_verdicts({id: [Passage(1, 0, 2, 1)] for id in judged}, "a model", "coded some")
    study.decide(None, study.select(words="nothing"), status="gibberish")
    study.add_code(None, "Rudeness")
    study.merge(None, "Staff", "Rudeness")
    table = pd.concat([parts.compute()] * 3, ignore_index=True).drop(columns="email")
    table.loc[::6, "why"] = "zebras roam widely"
    table["why"] = [
        t.upper() if n % 3 else t + " now" * (n % 2) for n, t in enumerate(table["why"])
    ]
    section = assert_as_in_a_wave(study, table, tmp_path / "out", by=["region"])
    (there,) = section.figures.groups
    assert there.to_frame("hidden").any(axis=None) and there.to_frame("letters").any(axis=None)
    assert len(section.figures.tones) == 2 and section.figures.pairs
    assert any(one.key.startswith("why/by/region/") for one in section.findings)
    assert "Of 900 respondents" in section.method and "study of 300" in section.method
    assert Coder.load(tmp_path / "out/question-1.coder").codebook_ == study.codebook()
    assert len(pd.read_csv(tmp_path / "out/tables.csv")) == there.to_frame().size


def test_names_in_boxes_get_the_figures_of_a_wave(tmp_path):
    rng, names = np.random.default_rng(0), ["Zorvex", "quilla", "Brontik, Zorvex", "", "no idea"]
    table = pd.DataFrame(rng.choice(names, (200, 2)), columns=["Brand 1", "Brand 2"])
    study = Study.create(table, columns=["Brand"], kind="names")
    table.loc[::9, "Brand 1"] = "Plimso, Quilla"
    first = assert_as_in_a_wave(study, table, tmp_path / "out").figures.first
    assert first.to_frame("count").loc["state", "Other"].item() == 23


def test_the_report_follows_the_study_s_choices(pilot, tmp_path):
    study, parts = pilot
    (pinned,) = study.select(words="Kowalczyk")
    study.report.pin(None, pinned, "Staff")
    study.report.hide_codes(None, "Fees")
    study.report.add_finding("All 300 were asked.")
    results = code_parquet(parts, tmp_path / "out", study=study, report=write_report)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Kowalczyk" in page and "Fees" not in page and "were asked" not in page
    assert "Fees" in results.codebook["label"].tolist()


def test_what_is_for_the_client_is_private(pilot, tmp_path):
    study, parts = pilot

    def told(name, some=parts.loc[:3]):
        code_parquet(some, out := tmp_path / name, study=study, report=write_report)
        return [(out / file).read_text("utf-8") for file in ("report.html", "quotes.csv")]

    for text in told("masked"):
        assert "[email]" in text and "ann@" not in text and "Kowalczyk" not in text
    with pytest.raises(ValueError, match="who respondents are"):
        code_parquet(parts, tmp_path / "c", study=study, by=["email"])
    study.prefer(mask=False)
    assert all("ann@" in text for text in told("unmasked"))
    study.report.veto(None, study.select(words="write")[0])
    assert not any("ann@" in text for text in told("vetoed"))
    study.prefer(quotes=False)
    page, quotes = told("unquoted", parts)
    assert "<blockquote" not in page and len(quotes.splitlines()) == 1


def test_a_name_is_not_taken_for_a_word_because_the_best_quotes_share_it(pilot, tmp_path):
    rude = [f"rude staff xolbrecht{mark}" for mark in ("", "!", "!!", "?", ".")]
    said = [*(f"{n} hidden fees" for n in range(1500)), "rude staff", *rude]
    parts = dd.from_pandas(pd.DataFrame({"why": said, "w": 1, "region": ""}), npartitions=2)
    results = code_parquet(parts, tmp_path / "out", study=pilot[0], by=["region"])
    quotes = " ".join(results.quotes["quote"])
    assert "rude staff" in quotes and "xolbrecht" not in quotes
    assert results.notes == ["No table by group. The column 'region' is empty. Name another."]


@pytest.mark.parametrize("weight", [-1.0, np.nan, 0.0, "1,5"])
def test_bad_weights_are_refused_before_any_work(pilot, weight, tmp_path):
    with pytest.raises(ValueError, match="weight"):
        code_parquet(pilot[1].assign(w=weight), tmp_path / "out", study=pilot[0])
    assert not list(tmp_path.glob("*out*"))
