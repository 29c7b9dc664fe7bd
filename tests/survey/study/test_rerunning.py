"""Coding into a folder that already holds something."""

from dataclasses import replace

import pandas as pd
import pytest

from openends import Study

FIRST = {"columns": ["why", "Wish"], "weight": "weight", "encoder": "tfidf", "n_codes": 4}


def again(study, **options):
    return Study.create(study.folder.parent / "may.csv", study.folder, **FIRST | options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("name", ["notes.txt", "coded.csv", "study.db"])
def test_a_folder_that_is_not_ours_is_left_alone(survey, tmp_path, name):
    (tmp_path / name).write_text("mine " * 100)
    with pytest.raises((FileExistsError, ValueError), match=r"left alone|not an openends study"):
        Study.create(survey(), tmp_path, **FIRST)
    assert contents(tmp_path) == {name: b"mine " * 100}


def test_a_failed_run_leaves_no_folder(survey, tmp_path):
    with pytest.raises(ValueError, match="n_codes"):
        Study.create(survey(), tmp_path / "out", **FIRST | {"n_codes": 0})
    assert not list(tmp_path.iterdir())


def test_what_an_interrupted_run_left_is_ours(survey, tmp_path):
    for name in (".vectors", ".0123abcd.tmp"):
        (tmp_path / name).touch()
    assert len(Study.create(survey(), tmp_path, **FIRST).codebook("why")) == 4


def test_without_work_a_study_is_made_anew_and_the_same_way(study, everything):
    before = everything(study)
    study.prefer(by=["region"])
    study.rename("why", 1, "Taken back")
    study.undo()
    assert len(again(study, n_codes=3).codebook("why")) == len(study.codebook("why")) == 3
    again(study)
    assert everything(study) == before
    assert (len(study.history()), study.preferences) == (1, {"by": ["region"]})


@pytest.mark.parametrize(
    "work", [lambda s: s.rename("why", 1, "Mine"), lambda s: s.decide("why", 0, [1, 2, 3])]
)
def test_with_work_new_settings_are_refused_and_the_old_ones_keep_it(study, work):
    work(study)
    before = contents(study.folder)
    for options, message in [
        ({"n_codes": 3}, "number of codes"),
        ({"columns": ["region"]}, "other questions"),
        ({"codebook": ["A", "B"]}, "new codebook"),
    ]:
        with pytest.raises(FileExistsError, match=message):
            again(study, **options)
    assert contents(study.folder) == before
    codebook, decided = study.codebook("why"), study.answers("why", confirmed=True).answers
    again(study)
    assert study.codebook("why") == codebook
    kept = study.answers("why", confirmed=True).answers
    assert [(a.id, a.codes) for a in kept] == [(a.id, a.codes) for a in decided]


def test_late_respondents_are_added_around_the_work_but_another_survey_is_refused(study, survey):
    study.decide("why", 0, [1, 2, 3])
    text, path = study.answers("why", ids=[0]).answers[0].text, study.folder.parent / "may.csv"
    survey(seed=5).to_csv(path, index=False)
    with pytest.raises(FileExistsError, match="as a wave"):
        again(study)
    survey(200)[::-1].to_csv(path, index=False)
    again(study)
    assert [wave.rows for wave in study.waves] == [200]
    (answer,) = study.answers("why", confirmed=True).answers
    assert (answer.text, answer.codes) == (text, [1, 2, 3])


@pytest.mark.parametrize("name", ["coded.csv", "codebook.csv"])
def test_a_file_edited_by_hand_is_never_written_over(study, name):
    path = study.folder / name
    path.write_bytes(edited := path.read_bytes() + b"a note of mine\n")
    with pytest.raises(FileExistsError, match=f"{name} has been edited by hand"):
        again(study)
    study.rename("why", 1, "Elsewhere")
    assert study.write_views() == [path]
    assert path.read_bytes() == edited
    with pytest.raises(ValueError, match="has changed since"):
        study.load_edits()
    path.unlink()
    assert study.write_views() == []
    assert "Elsewhere" in path.read_text(encoding="utf-8-sig")


def test_files_that_a_spreadsheet_only_saved_again_change_nothing(study, everything):
    before = everything(study)
    for name in ("coded.csv", "codebook.csv"):
        read(study.folder / name).to_csv(
            study.folder / name, sep=";", index=False, encoding="cp1252"
        )
    study.load_edits()
    assert everything(study) == before


def test_an_edited_codebook_is_passed_back(study, coding):
    path, before = study.folder / "codebook.csv", coding(study)
    table = read(path)
    table.loc[0, ["label", "net"]] = "=Renamed", "My net"
    table.to_csv(path, index=False)
    again(study, codebook=path, n_codes=None).write_views()
    assert (study.codebook("why")[0].label, study.codebook("why")[0].net) == ("=Renamed", "My net")
    assert coding(study) == before
    assert read(study.folder / "codebook-edited-1.csv").equals(table)

    table = read(path)
    table.loc[3] = ["why", "", "Brand new"] + [""] * (table.shape[1] - 3)
    table.to_csv(path, index=False)
    study.load_edits()
    assert study.codebook("why").numbers == [1, 2, 3, 5]
    assert study.codebook("why")[0].label == "=Renamed"
    assert study.codebook("Wish").numbers == [1, 2, 3, 4]


def test_only_the_edited_lines_of_coded_csv_become_decisions(study, coding):
    path, labels = study.folder / "coded.csv", study.codebook("why").labels
    table = read(path)
    lines = table[table["status"] == "coded"].drop_duplicates(["question", "answer"], keep=False)
    first, second, third = lines.index[lines["question"] == "why"][:3]
    boxes = lines.index[lines["answer"].str.contains(" | ", regex=False)][0]
    table.loc[first, "codes"] = "1, 2, 3"
    table.loc[second, "labels"] = "; ".join(labels[1:]).upper()
    table.loc[third, "status"] = "Don't know"
    table.loc[boxes, "codes"] = "1;2;3;4"
    table.assign(comment="").sort_values("answer").to_csv(path, index=False)
    study.load_edits()
    why = coding(study)
    assert [why[line // 2] for line in (first, second, third)] == [
        ("coded", {1, 2, 3}),
        ("coded", {2, 3, 4}),
        ("dont_know", set()),
    ]
    assert coding(study, "Wish")[boxes // 2] == ("coded", {1, 2, 3, 4})
    assert study.counts("why").confirmed == 3


def test_a_given_codebook_is_shared_and_keeps_its_numbers(survey, tmp_path, encoder):
    (path := tmp_path / "frame.csv").write_text("number,label\n101,Price\n204,Staff\n")
    options = {"columns": ["why", "Wish"], "codebook": path, "encoder": encoder}
    study = Study.create(survey(), tmp_path / "out", **options)
    assert study.codebook("Wish").numbers == [101, 204]
    assert (study.question("why").shares, study.question("why").source) == (("Wish",), "codebook")
    proposed = " ".join(code.label for code in study.proposals("why")).lower()
    assert "delivery" in proposed and "website" in proposed


def test_a_hand_coded_sheet_teaches_and_stands(survey, tmp_path, encoder):
    table = survey()[["id", "why"]]
    names = ["Price", "Staff", "Delivery", "Website"]
    truth = [";".join(name for name in names if name.lower() in text) for text in table["why"]]
    sheet = table.assign(codes=truth)[:40]
    sheet.loc[99] = ["x", "an answer from another survey", "Elsewhere"]
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    study = Study.create(table, tmp_path / "out", coded=tmp_path / "sheet.csv", encoder=encoder)
    assert "1 of the coded lines matched no answer" in study.notes[0]
    assert not study.stale()

    def found():
        responses = study.responses()
        cells = responses.joined({code.number: code.label for code in responses.codebook})
        return [
            set(cell.split(";")) == set(true.split(";"))
            for cell, true in zip(cells, truth, strict=True)
        ]

    assert all(found()[:40]) and sum(found()[40:]) > 100
    before = study.answers(limit=999)
    study.recode()
    assert study.answers(limit=999) == before
    study.undo()
    with pytest.raises(FileExistsError, match="person's work"):
        Study.create(table, tmp_path / "out", encoder=encoder, n_codes=2)


def test_a_sheet_given_again_does_not_overrule_later_decisions(survey, tmp_path):
    table, path = survey()[["why"]], tmp_path / "sheet.csv"
    sheet = table[table["why"].str.contains("price|staff")].drop_duplicates()
    sheet["codes"] = ["Price" if "price" in text else "Staff" for text in sheet["why"]]
    sheet[:10].to_csv(path, index=False)
    study = Study.create(table, tmp_path / "out", coded=path, encoder="tfidf")
    id = study.select(confirmed=True)[0]
    study.decide(None, id, status="gibberish")
    for rows in (10, 15):
        sheet[:rows].to_csv(path, index=False)
        notes = Study.create(table, study.folder, coded=path, encoder="tfidf").notes
        assert study.answers(ids=[id]).answers[0].status == "gibberish"
        assert study.counts().confirmed == rows
    assert "already decided otherwise" in notes[0]
    study.load_coded(None, path)
    assert study.answers(ids=[id]).answers[0].status == "coded"


def test_a_second_sheet_adds_to_the_first_and_can_be_undone(survey, tmp_path):
    table = survey()[["why"]]
    sheet = table[table["why"].str.contains("price|staff")].drop_duplicates()
    sheet["codes"] = ["Price" if "price" in text else "Staff" for text in sheet["why"]]
    sheet[:10].to_csv(tmp_path / "one.csv", index=False)
    sheet.iloc[9, 1] = "A new label"
    sheet[9:15].to_csv(tmp_path / "two.csv", index=False)
    for name in ("one.csv", "two.csv"):
        study = Study.create(table, tmp_path / "out", coded=tmp_path / name, encoder="tfidf")
    assert [a.by for a in study.answers(confirmed=True, order="input").answers] == [
        *["one.csv"] * 9,
        *["two.csv"] * 6,
    ]
    assert "1 of the answers to 'why' were decided otherwise before" in study.notes[0]
    assert study.answers(code="A new label", confirmed=True).total == 1
    while study.next_undo:
        study.undo()
    assert study.counts().confirmed == 10


def test_conflicting_edits_of_identical_answers_are_reported(study):
    table = read(path := study.folder / "coded.csv")
    lines = table.index[(table["question"] == "why") & (table["answer"] == "don't know")]
    table.loc[lines[:2], "codes"] = ["1", "2"]
    table.to_csv(path, index=False)
    study.load_edits()
    (note,) = study.notes
    assert "more than one way" in note and "“don't know”" in note


def test_each_question_may_have_its_own_codebook(survey):
    books = {"why": ["Price", "Staff"], "wish": ["Delivery"]}
    study = Study.create(survey(), columns=["why", "Wish"], codebook=books, encoder="tfidf")
    assert [study.codebook(name).labels for name in books] == list(books.values())
    options = {"codebook": {"why": ["Price"]}, "n_codes": {"Wish": 3}, "encoder": "tfidf"}
    study = Study.create(survey(), columns=["why", "Wish"], **options)
    assert [len(study.codebook(name)) for name in books] == [1, 3]


def test_roles_and_rules_survive_the_codebook_file(study):
    study.change("why", 1, role="nothing", always=["late, again"], never=["a b", "c"])
    study.write_views()
    before = study.codebook("why")[0]
    read(path := study.folder / "codebook.csv").assign(net="All").to_csv(path, index=False)
    study.load_edits()
    assert study.codebook("why")[0] == replace(before, net="All")


def test_a_corrected_line_is_found_after_a_spreadsheet_changed_its_answer(study, coding):
    path, before = study.folder / "coded.csv", coding(study)
    table = read(path)
    line = table.index[(table["question"] == "why") & (table["status"] == "coded")][0]
    table.loc[line, ["answer", "codes"]] = "#NAME?", "1;2;3;4"
    table.assign(id="lost").to_csv(path, index=False)
    with pytest.raises(ValueError, match="matches no answer"):
        study.load_edits()
    table.assign(labels="").rename(columns=str.upper).to_csv(path, index=False)
    study.load_edits()
    assert coding(study)[line // 2] == ("coded", {1, 2, 3, 4}) != before[line // 2]
    assert study.counts("why").confirmed == 1


def test_a_sheet_that_names_no_question_goes_to_the_one_whose_answers_it_has(survey, tmp_path):
    table, path = survey()[["why"]], tmp_path / "sheet.csv"
    table["how"] = [f"{text} by post" for text in table["why"]]
    options = {"columns": ["why", "how"], "coded": path, "encoder": "tfidf"}
    pd.DataFrame({"answer": table["how"][:20], "codes": ["A", "B"] * 10}).to_csv(path, index=False)
    study = Study.create(table, tmp_path / "out", **options)
    assert [question.source for question in study.questions] == ["discovered", "examples"]
    path.write_text("answer,codes\nfrom another survey,A\n")
    with pytest.raises(ValueError, match="not clear which question"):
        Study.create(table, tmp_path / "other", **options)


def test_a_codebook_file_changes_only_the_questions_that_it_names(study, tmp_path):
    table, before = read(study.folder / "codebook.csv"), study.codebook("Wish")
    table.loc[0, ["label", "example_1"]] = "Mine", "a phrase of my own"
    table[:4].to_csv(tmp_path / "why.csv", index=False)
    study.set_codebook(None, tmp_path / "why.csv")
    assert (study.codebook("why")[0].label, study.codebook("Wish")) == ("Mine", before)
    assert "a phrase of my own" in study.codebook("why")[0].examples
    table[:4].drop(columns="question").to_csv(tmp_path / "any.csv", index=False)
    with pytest.raises(ValueError, match="which question"):
        study.set_codebook(None, tmp_path / "any.csv")


def test_hand_coded_non_answers_keep_their_status(survey, tmp_path):
    answers = ["Nothing", "don't know", "rude staff", "late delivery", "slow website"]
    sheet = pd.DataFrame({"why": answers, "codes": ["none", "DK", "Staff", "Nothing", "none"]})
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    table = pd.concat([sheet[["why"]], survey()[["why"]]])
    study = Study.create(table, tmp_path / "out", coded=tmp_path / "sheet.csv", encoder="tfidf")
    statuses = study.responses().status[:5].tolist()
    assert statuses == ["nothing", "dont_know", "coded", "nothing", "other"]
    assert study.codebook().labels == ["Staff"]


def test_with_work_a_new_name_id_or_weight_is_taken_and_kept(study):
    study.rename("why", 1, "Mine")
    assert [wave.name for wave in again(study, wave="Spring").waves] == ["Spring"]
    assert [wave.name for wave in again(study).waves] == ["Spring"]
    assert [wave.name for wave in again(study, wave="May", id="region").waves] == ["May"]
    assert [(wave.name, wave.id) for wave in again(study).waves] == [("May", "region")]
    assert again(study, weight="").waves[0].weight is None
    assert study.codebook("why").find(1).label == "Mine"


def test_coded_csv_survives_being_saved_without_unicode_or_leading_zeros(tmp_path):
    table = pd.DataFrame({"id": ["001", "002", "003", "004"]})
    table["why"] = ["???", "太贵了", "price 😀", "rude staff"]
    study = Study.create(table, tmp_path, columns=["why"], codebook=["Price"], encoder="tfidf")
    study.write_views()
    lines = read(tmp_path / "coded.csv").astype({"id": int})
    lines.loc[1, ["codes", "labels"]] = "1", "Price"
    lines.to_csv(tmp_path / "coded.csv", sep=";", index=False, encoding="ascii", errors="replace")
    study.load_edits()
    assert [(a.text, a.codes) for a in study.answers(confirmed=True).answers] == [("太贵了", [1])]


def test_likes_and_dislikes_read_one_codebook_each_in_its_own_tone(tmp_path):
    table = pd.DataFrame(
        {"What do you like?": ["The staff"], "What do you dislike?": ["The staff"]}
    )
    labels = ["Staff - positive", "Staff - negative"]
    study = Study.create(table, tmp_path, columns=list(table), codebook=labels)
    assert [study.responses(name).codes.tolist() for name in table] == [
        [[True, False]],
        [[False, True]],
    ]
