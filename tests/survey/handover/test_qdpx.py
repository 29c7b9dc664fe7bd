import zipfile

import pandas as pd
import pytest
from lxml import etree


class Project:
    def __init__(self, study, folder):
        (path,) = study.export(folder / "a.qdpx")
        with zipfile.ZipFile(path) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.root = etree.fromstring(self.files["project.qde"])
        self.named = {one.get("guid"): one for one in self.root.iterfind(".//*[@guid]")}

    def passages(self):
        for case in self.root.iterfind(".//{*}Case"):
            for reference in case.iterfind("{*}SourceRef"):
                source = self.named[reference.get("targetGUID")]
                text = self.files[source.get("plainTextPath").replace("internal:/", "sources")]
                for one in source.iterfind("{*}PlainTextSelection"):
                    span = slice(int(one.get("startPosition")), int(one.get("endPosition")))
                    code = self.named[one.find(".//{*}CodeRef").get("targetGUID")]
                    yield case.get("name"), code.get("name"), text.decode()[span]


@pytest.fixture
def odd(make_study, tmp_path):
    answers = ["é😀 <b>&\a ann@example.org.\r\nrude staff", "", "the price is high"]
    table = pd.DataFrame({"id": ["<1>", "2", '"3"'], "why": answers, "more": "hidden fees"})
    return make_study(table, tmp_path / "study", columns=["why", "more"], id="id")


def test_the_passages_are_those_of_the_long_layout(tracker, tmp_path):
    long = tracker.frame(layout="long").dropna(subset="code")
    expected = zip(long["wave"] + " " + long["id"], long["label"], long["clause"], strict=True)
    assert list(Project(tracker, tmp_path).passages()) == list(expected)


def test_a_case_has_the_closed_questions_and_nothing_personal(tracker, facts, tmp_path):
    project = Project(tracker, tmp_path)
    values = {
        project.named[value[0].get("targetGUID")].get("name"): value[1].text
        for value in project.root.find(".//{*}Case").iterfind("{*}VariableValue")
    }
    first = facts[facts.status != "blank"].iloc[0]
    assert (values["region"], float(values["weight"])) == (first.region, first.w)
    assert b"example.org" not in project.files["project.qde"]


def test_positions_hold_after_masking_and_odd_characters(odd, tmp_path):
    passages = list(Project(odd, tmp_path).passages())
    assert ("<1>", "Staff", "rude staff") in passages
    assert ("2", "Fees", "hidden fees") in passages


def test_the_project_is_valid_and_its_references_hold(data, tracker, odd, tmp_path_factory):
    schema = etree.XMLSchema(file=data / "exports" / "Project.xsd")
    for study in (tracker, odd):
        project = Project(study, tmp_path_factory.mktemp("qdpx"))
        schema.assertValid(project.root)
        assert len(project.named) == len(project.root.findall(".//*[@guid]"))
        assert set(project.root.xpath("//@targetGUID | //@creatingUser")) <= set(project.named)
