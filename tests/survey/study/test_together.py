"""Random sequences of every kind of edit, and what must hold after each."""

import html
import io
import random
import re
import zipfile

import numpy as np
import pandas as pd
import pptx
import pytest

from openends import Study
from openends.assist.replies import Passage
from openends.report import write_report
from openends.survey.handover import FORMATS
from openends.wording import percent

QUESTIONS = ["why", "Wish", "brands"]
BRANDS = ["Nike", "nike", "Adidas", "Puma", "New Balance", "Asics", "Reebok", "Fila"]
WORDS = ["price", "staff", "delivery", "website", "slow", "again", "parking", "nike", "puma"]
PRIVATE = ["quill", "900123", "member1"]


def export(survey, wave):
    rng, table = random.Random(wave), survey(120, wave, 1000 * wave, new_theme=wave > 0)
    table.loc[::9, "why"] += " write to jane.quill@example.org or 07700 900123"
    table = table.assign(
        email=[f"member{row}@example.org" for row in table.index],
        rating=[str(rng.randrange(11)) for _ in table.index],
        brands=[", ".join(rng.sample(BRANDS, rng.randrange(4))) for _ in table.index],
    )
    table.loc[0, "brands"] = "Nikee"
    return table


def coding(study, question):
    """Each distinct answer's codes, or else its status."""
    answers = study.answers(question, limit=10**6).answers
    return {answer.id: set(answer.codes) or answer.status for answer in answers}


def having(coded, *numbers):
    return {id for id, codes in coded.items() if isinstance(codes, set) and codes & {*numbers}}


def everything(study):
    return [(study.codebook(name), coding(study, name), study.counts(name)) for name in QUESTIONS]


class Analyst:
    """Each public method is one move, on the present question."""

    def __init__(self, study, survey, seed):
        self.study, self.survey, self.rng = study, survey, random.Random(seed)

    def _themes(self, n=1):
        numbers = self.study.codebook(self.question).with_role("theme")
        return self.rng.sample(numbers, n)

    def _ids(self, n):
        return self.rng.sample(self.study.select(self.question), n)

    def _coding(self):
        return coding(self.study, self.question)

    def decide(self):
        ids, codes = self._ids(5), self._themes(self.rng.choice([1, 2]))
        self.study.decide(self.question, ids, codes, by=self.rng.choice(["Ann", "Bo"]))
        now = self._coding()
        assert all(now[id] == set(codes) for id in ids)

    def check(self):
        ids = [answer.id for answer in self.study.sample(self.question, 35)]
        before = self._coding()
        if ids:
            self.study.confirm(self.question, ids, sampled=True)
        assert self._coding() == before

    def model(self):
        (pupil,) = self.study._pupils(self.question)
        pupil.standing()
        verdicts = {id: [Passage(*self._themes(), 0, 0, -1)] for id in self._ids(12)}
        pupil.take_verdicts(verdicts, "a model", "coded")

    def merge(self):
        before, (into, other) = self._coding(), self._themes(2)
        find = self.study.codebook(self.question).find
        if find(into).never != find(other).never:
            with pytest.raises(ValueError, match="Give both that rule"):
                self.study.merge(self.question, into, other)
            return
        self.study.merge(self.question, into, other)
        assert having(self._coding(), into) == having(before, into, other)

    def split(self):
        before, (code,) = self._coding(), self._themes()
        if len(having(before, code)) < 12 or self.study.question(self.question).kind != "themes":
            return
        parts = [part.number for part in self.study.split(self.question, code)]
        assert having(self._coding(), *parts) == having(before, code)

    def add(self):
        before, numbers = self._coding(), self.study.codebook(self.question).with_role("theme")
        word = self.rng.choice(WORDS)
        self.study.add_code(self.question, f"{word} {self.rng.randrange(10**4)}", examples=[word])
        now = self._coding()
        assert all(having(now, number) == having(before, number) for number in numbers)

    def accept(self):
        for proposal in self.study.proposals(self.question)[:1]:
            self.study.accept(self.question, proposal.number)

    def rule(self):
        rule = {self.rng.choice(["always", "never"]): [self.rng.choice(WORDS)]}
        self.study.change(self.question, *self._themes(), **rule)

    def role(self):
        role = self.rng.choice(["other", "nothing", "dont_know"])
        if not self.study.codebook(self.question).with_role(role):
            self.study.change(self.question, *self._themes(), role=role)

    def rename(self):
        before = self._coding()
        self.study.change(self.question, *self._themes(), f"No. {self.rng.random()}", net="Net")
        assert self._coding() == before

    def spell(self):
        if self.study.question(self.question).kind != "themes":
            self.study.move_spelling(self.question, "Nikee", *self._themes())

    def recode(self):
        self.study.recode(self.question)

    def wave(self):
        if (number := len(self.study.waves)) < 3:
            before = self.study.counts(self.question, "1").codes
            self.study.add_wave(export(self.survey, number))
            assert self.study.counts(self.question, "1").codes == before

    def replace(self):
        if number := len(self.study.waves) - 1:
            late = pd.concat([export(self.survey, number), export(self.survey, 9)[:20]])
            self.study.add_wave(late, replace=True)

    def delete(self):
        self.study.delete(self.question, *self._themes())

    def withdraw(self):
        self.study.withdraw(self.question, *self.rng.choice([("person", "Bo"), ("model",)]))

    def kind(self):
        self.study.set_kind(self.question, self.rng.choice(["themes", "names", "mixed"]))

    def share(self):
        if not self.study.question("why").shares:
            self.study.share("why", "Wish")

    def spreadsheet(self):
        """A file that is saved again unchanged changes nothing."""
        before = everything(self.study)
        self.study.write_views()
        for name in ("coded.csv", "codebook.csv"):
            table = pd.read_csv(self.study.folder / name, dtype=str, keep_default_na=False)
            table.assign(remark="").to_csv(self.study.folder / name, index=False)
        self.study.load_edits()
        assert everything(self.study) == before

    def hide(self):
        self.study.report.hide_codes(self.question, self._themes())


MOVES = [name for name in vars(Analyst) if not name.startswith("_")]
KEEPING = "check", "model", "add", "accept", "rule", "rename", "spell", "recode", "wave"


def decided(study):
    pages = ((q, study.answers(q, limit=10**6, confirmed=True)) for q in QUESTIONS)
    return {(q, a.id): (set(a.codes), a.status) for q, page in pages for a in page.answers}


def assert_the_data_give_the_tables(study):
    data = study.frame()
    weights = data["weight"].to_numpy()
    for question in QUESTIONS:
        for row in study.trend(question).rows if study.waves[1:] else study.crosstab(question).rows:
            if row.line.kind == "code":
                column = data[f"{question}_{row.line.key}: {row.line.label}"].astype(float)
                asked = column.notna().to_numpy()
                assert row.cells[0].count == column.sum()
                share = np.average(column[asked], weights=weights[asked])
                assert row.cells[0].percent == pytest.approx(100 * share)


def assert_the_same_answers_make_no_trend(study, survey):
    study.add_wave(export(survey, 0), "Again", all_rows=True)
    for question in QUESTIONS:
        pages = (study.answers(question, 0, 10**6, "input", wave=w) for w in ("1", "Again"))
        first, again = ({a.text: a for a in page.answers} for page in pages)
        for text in (text for text in again if again[text].source == "coder"):
            assert {*first[text].codes} == {*again[text].codes}
    study.undo()


def contents(file):
    """All the bytes of a file, unpacked."""
    if not zipfile.is_zipfile(io.BytesIO(file)):
        return file
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return b"".join(contents(archive.read(name)) for name in archive.namelist())


def assert_the_client_gets_nothing_personal(study, folder):
    write_report(study, folder / "report.html")
    for format in FORMATS.values():
        study.export(folder / format.file, layout=format.layout)
    for path in folder.iterdir():
        found = contents(path.read_bytes()).lower()
        assert [word for word in PRIVATE if word.encode() in found] == [], path.name


def assert_page_deck_and_workbook_agree(study, folder):
    slides = pptx.Presentation(folder / "deck.pptx").slides
    plots = [s.chart.plots[0] for slide in slides for s in slide.shapes if s.has_chart]
    bars = [pair for p in plots for pair in zip(p.categories, p.series[0].values, strict=True)]
    bars = {" ".join(label.split()): share for label, share in reversed(bars)}
    page = re.sub(
        r"(?s)(<title>.*?</title>|<.*?>|\s)+", " ", (folder / "report.html").read_text("utf-8")
    )
    tables = pd.read_excel(folder / "workbook.xlsx", "Tables why", header=None, engine="openpyxl")
    shares = tables.drop_duplicates(0).set_index(0)[1]
    for theme in study.report.summary().sections[0].themes:
        label, cell = theme.line.label, theme.cell
        assert [100 * shares[label], 100 * bars[label]] == pytest.approx([cell.percent] * 2)
        name, share = (re.escape(html.escape(text)) for text in (label, percent(cell.percent)))
        assert re.search(rf"{name} (\S+ complain, \S+ praise )?{share} (\S+% )*{cell.count} ", page)


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_edits(survey, encoder, tmp_path, seed):
    options = {"columns": QUESTIONS, "weight": "weight", "encoder": encoder}
    study = Study.create(export(survey, 0), tmp_path / "study", n_codes={"why": 7}, **options)
    study.prefer(by=["region"], traits=["region"], score="rating")
    analyst, states = Analyst(study, survey, seed), [everything(study)]
    for _ in range(24):
        analyst.question, move = analyst.rng.choice(QUESTIONS), analyst.rng.choice(MOVES)
        if len(study.codebook(analyst.question).with_role("theme")) < 3:
            move = "add"
        before = decided(study)
        getattr(analyst, move)()
        assert move not in KEEPING or before.items() <= decided(study).items()
        if sum(not step.undone for step in study.history()) > len(states):
            states.append(everything(study))
        assert_the_data_give_the_tables(study)
        assert_the_same_answers_make_no_trend(study, survey)
    (tmp_path / "client").mkdir()
    assert_the_client_gets_nothing_personal(study, tmp_path / "client")
    assert_page_deck_and_workbook_agree(study, tmp_path / "client")
    study = Study(study.folder, encoder)
    for state in states[:0:-1]:
        assert everything(study) == state
        study.undo()
    for state in states[:-1]:
        assert everything(study) == state
        study.redo()


@pytest.mark.parametrize(
    "name, layout",
    [
        ("a.xlsx", None),
        ("a.csv", None),
        ("a.csv", "labels"),
        ("a.csv", "mentions"),
        ("a.sav", None),
    ],
)
def test_a_masked_hand_over_can_be_given_back(survey, encoder, tmp_path, name, layout):
    table, options = export(survey, 0), {"columns": QUESTIONS, "encoder": encoder}
    first = Study.create(table, **options)
    first.decide("why", first.select("why", words="quill")[::2], [1])
    first.export(tmp_path / name, layout=layout)
    assert b"quill" not in contents((tmp_path / name).read_bytes())
    codebooks = {question: first.codebook(question) for question in QUESTIONS}
    second = Study.create(table, codebook=codebooks, coded=tmp_path / name, **options)
    assert second.notes == [] and second.answers("why", words="quill", confirmed=True).total > 5
    for question in QUESTIONS:
        given, taken = (study.responses(question) for study in (first, second))
        coded = given.status == "coded"
        assert (taken.codes == given.codes)[coded].all()


def test_a_rule_outlives_the_split_of_its_code(study):
    study.change("why", "Price", always=["honestly"], never=["staff"])
    ruled = set(study.select("why", words="honestly")) - set(study.select("why", words="staff"))
    parts = study.split("why", "Price")
    assert sorted(part.always for part in parts) == [(), ("honestly",)]
    study.recode("why")
    now = having(coding(study, "why"), *(part.number for part in parts))
    assert ruled and ruled <= now and now.isdisjoint(study.select("why", words="staff"))


@pytest.mark.parametrize("edit", ["add", "split"])
def test_a_new_role_does_not_reach_a_new_wave_alone(study, survey, edit):
    study.change("why", "Price", role="nothing")
    study.add_code("why", "Zebras") if edit == "add" else study.split("why", "Staff")
    assert study.codebook("why").find("Price").role == "nothing"
    study.add_wave(survey(), "Again", all_rows=True)
    assert study.counts("why", "Again").codes == study.counts("why", "may").codes


def test_a_hidden_code_stays_hidden_when_it_is_split(study, survey):
    study.add_wave(survey(seed=1, first_id=500))
    study.report.hide_codes("why", "Price")
    study.split("why", "Price")
    figures = study.report.summary().sections[0].figures
    for table in (figures.total, figures.published or figures.trend):
        labels = {row.line.label for row in table.rows if row.line.kind == "code"}
        assert labels == {"Staff", "Delivery", "Website"}


def test_a_tracker_that_nobody_checked_is_a_draft_in_every_wave(study, survey):
    study.add_wave(survey(seed=1, first_id=500), "June")
    (caution,) = study.report.summary().cautions
    assert caution.startswith("This is an unchecked draft")


def test_an_other_box_counts_its_choices_in_every_figure_and_in_the_data():
    main = ["Aldi"] * 30 + ["Lidl"] * 20 + ["Other"] * 30
    box = [""] * 50 + ["aldi", "Spar", "Tesco"] * 10
    table = pd.DataFrame({"main": main, "box": box, "rating": [str(n % 11) for n in range(80)]})
    study = Study.create(table, columns=["box"], kind="names", all_rows=True)
    study.code_back(None, "main")
    study.close_wave("1")
    aldi = study.codebook().find("Aldi").number
    for shares in (study.crosstab(), study.trend(published=True)):
        assert shares.to_frame("count").loc[("code", "Aldi"), "Total"] == 40
    assert {row.line.key: row.count for row in study.scores(None, "rating").rows}[aldi] == 40
    assert study.frame()[f"box_{aldi}: Aldi"].sum() == 40


def test_the_first_queue_takes_the_codes_in_turn(study):
    chosen = [answer for answer in study.queue("why", 5) if not answer.sampled]
    assert len({frozenset(answer.codes) for answer in chosen}) == len(chosen) == 4
