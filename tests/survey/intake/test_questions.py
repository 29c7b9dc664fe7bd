import random

import pandas as pd
import pytest

from openends.survey.intake.columns import closed_columns, id_column, weight_columns
from openends.survey.intake.exports import Export, read_export
from openends.survey.intake.personal import is_personal
from openends.survey.intake.questions import left_out, left_out_notes, open_questions

WORDS = ["slow", "rude", "staff", "price", "queue", "pool", "cold", "late", "very", "the", "was"]
GIVEN = ["Ann", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu", "Max"]
GIVEN += [name + "ra" for name in GIVEN]
CHOICES = ["From a friend or a colleague", "On the radio, or on television", "By walking past"]


def survey(rows):
    rng = random.Random(rows)

    def row(n):
        name = f"{rng.choice(GIVEN)} van {rng.choice(GIVEN)}sen"
        return {
            "Respondent ID": f"R_{n}",
            "Submitted": f"{n % 28 + 1} March 2024 10:{n % 60:02}",
            "Your full name": name.lower(),
            "Q1": name,
            "Q2": f"{name} <{name.replace(' ', '.').lower()}@example.org>",
            "Q3": f"192.0.2.{n % 256}",
            "Q4": f"+44 20 7946 {n:04}",
            "Q5": f"{n + 1} {rng.choice(GIVEN)} Street, upper {rng.choice(GIVEN)}ton",
            "What is your home address?": f"flat {n} behind the {rng.choice(WORDS)} mill",
            "Site": rng.choice(["North", "South"]),
            "How did you hear of us? Select all that apply": ", ".join(rng.sample(CHOICES, 2)),
            "Weight": str(rng.random()),
            "Q9": " ".join(rng.choices(WORDS, k=rng.randint(3, 9))),
        }

    return Export.from_frame(pd.DataFrame(map(row, range(rows))))


def found(columns, *names):
    export = Export.from_frame(pd.DataFrame(columns))
    return [(question.name, len(question.columns)) for question in open_questions(export, names)]


@pytest.mark.parametrize("rows", [1, 5, 30, 500])
def test_only_typed_opinions_are_taken(rows):
    export = survey(rows)
    assert [question.name for question in open_questions(export)] == ["Q9"]
    assert id_column(export) == "Respondent ID"


def test_the_roles_of_other_columns():
    export = survey(200)
    assert closed_columns(export) == ["Site", "How did you hear of us? Select all that apply"]
    assert weight_columns(export) == ["Weight"]
    personal = [name for name in export.table if is_personal(export, name)]
    assert personal == [
        "Your full name",
        "Q1",
        "Q2",
        "Q3",
        "Q4",
        "Q5",
        "What is your home address?",
    ]


@pytest.mark.parametrize(
    "header", ["What do you think of the company?", "How was the phone service?", "Name a fault"]
)
def test_questions_about_phones_and_names_are_not_personal(header):
    assert found({"id": range(50), header: survey(50).table["Q9"]}) == [(header, 1)]


@pytest.mark.parametrize("header", ["DOB", "Date of birth", "PLZ", "Code postal", "Lat"])
def test_birth_dates_and_places_are_personal(header):
    assert is_personal(Export.from_frame(pd.DataFrame({header: ["1"]})), header)


def test_identical_answers():
    assert found({"id": range(40), "Site": "North", "Q1": "It is too expensive"}) == [("Q1", 1)]
    assert found({"id": range(40), "Site": "North", "comment": "Good"}) == [("comment", 1)]


def test_a_question_that_most_answer_with_no():
    answers = [*survey(30).table["Q9"], *["no", "n/a", "nothing"] * 100]
    assert found({"Q1": answers, "Q2": survey(330).table["Q9"]}) == [("Q1", 1), ("Q2", 1)]


def test_a_file_of_closed_questions_asks_for_a_column():
    with pytest.raises(ValueError, match="Name one of"):
        found({"id": range(90), "Site": ["North", "South"] * 45, "Heard": CHOICES * 30})


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (["Q5_1", "Q5_2", "Q6_1", "Q6_2"], [("Q5", 2), ("Q6", 2)]),
        (["Aspect #1", "Aspect #2", "Aspect #3"], [("Aspect", 3)]),
        (["Reason 1", "Reason 2"], [("Reason", 2)]),
        (["Q1[SQ001]", "Q1[SQ002]"], [("Q1", 2)]),
        (["Wish #1:What do you wish?", "Wish #2:What do you wish?"], [("What do you wish?", 2)]),
        (["Q1", "Q2"], [("Q1", 1), ("Q2", 1)]),
        (["2.1", "2.2"], [("2.1", 1), ("2.2", 1)]),
        (["Question 1", "Question 2"], [("Question 1", 1), ("Question 2", 1)]),
        (["Why ad 1?", "Why ad 2?"], [("Why ad 1?", 1), ("Why ad 2?", 1)]),
    ],
)
def test_boxes(headers, expected):
    assert (
        found({name: survey(40 + n).table["Q9"][:40] for n, name in enumerate(headers)}) == expected
    )


def test_naming_columns():
    columns = dict.fromkeys(
        ["Wish #1", "Wish #2", "What did you like?", "What did you hate?"], ("a",)
    )
    assert found(columns, "wish") == [("Wish", 2)]
    assert found(columns, "Wish #2") == [("Wish #2", 1)]
    assert found(columns, "Wish #2", "Wish #1", "LIKE") == [("Wish", 2), ("What did you like?", 1)]
    with pytest.raises(ValueError, match="fits several columns"):
        found(columns, "What did")
    with pytest.raises(ValueError, match="Did you mean 'What did you like"):
        found(columns, "What did you lkie?")


JUPYTER = [
    [4],
    [6, 7, 8],
    [10],
    *([n, n + 1, n + 2] for n in range(11, 27, 3)),
    [30],
    [31],
    [33, 34, 35],
]


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("jupyter_2015.csv", 1706, JUPYTER),
        ("r_community_2019.csv", 1838, [[22], [23]]),
        ("r_community_2019_es.csv", 338, [[22], [23], [47]]),
        ("qualtrics_current.csv", 1, [[18]]),
        ("qualtrics_legacy.csv", 1, [[11]]),
    ],
)
def test_real_exports(data, name, rows, columns):
    export = read_export(data / "exports" / name)
    position = list(export.table).index
    assert len(export.table) == rows
    assert [[*map(position, question.columns)] for question in open_questions(export)] == columns


def texts(rows=60):
    return survey(rows).table["Q9"] + "."


@pytest.mark.parametrize(
    "header",
    [
        "What is your company's biggest challenge?",
        "Tell us your email habits",
        "Company",
        "Rate - Email",
    ],
)
def test_a_question_may_mention_a_company_or_an_email(header):
    assert found({"Q1": texts(), header: texts()}) == [("Q1", 1), (header, 1)]


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("Company name", "Brindle college of the arts and crafts no. {}", True),
        ("Employer", "Firm {}", True),
        ("City", "Town {}", True),
        ("City", "Leeds", False),
        ("Contact by - Email", "Yes", False),
        ("Store name", "Shop {}", False),
        ("where", "-1.2024{} 36.809988 1650.0 4.9", True),
        ("place", "POINT (36.809988 -1.2024{})", True),
        ("_where_latitude", "-1.2{}", True),
        ("meta/deviceid", "x{}", True),
        ("Network ID", "4a00c{}", True),
        ("unit", "collect:meypk{}", True),
        ("Weight", "1.2024{}", False),
        ("V3", "Calle de Alcalá 1{}, Madrid", True),
    ],
)
def test_personal_columns(header, cell, expected):
    export = Export.from_frame(pd.DataFrame({header: map(cell.format, range(40))}))
    assert is_personal(export, header) == expected


@pytest.mark.parametrize(
    "header", ["Please choose one. [Other]", "Select all - Other (please specify)", "source_other"]
)
def test_a_sparse_other_box(header):
    box = ["podcast", "my sister", "a poster", "Podcast", *[""] * 396]
    assert found({header: box, "Q9": texts(400)}) == [(header, 1), ("Q9", 1)]
    assert found({header: ["Other", ""] * 200, "Q9": texts(400)}) == [("Q9", 1)]


def test_an_other_box_is_known_by_the_choice_before_it():
    box = ["podcast", "siostra", "plakat", *[""] * 97]
    columns = {"Q3": ["Inne"] * 3 + ["TV"] * 97, "Q3b": box, "Q9": texts(100)}
    assert found(columns) == [("Q3b", 1), ("Q9", 1)]


def test_names_that_people_recall_may_all_be_spelled_alike():
    names = ["KLM", "Ryanair", "Delta", "Qantas", "Iberia", "Emirates"] * 10
    asked, shown = "Which airline comes to mind?", "Which of these comes to mind?"
    assert found({asked: names, shown: names, "Q9": texts()}) == [(asked, 1), ("Q9", 1)]
    assert found({"id": range(60), "Airline": names}) == [("Airline", 1)]


@pytest.mark.parametrize(("first", "expected"), [(52, True), (1, False)])
def test_a_position_in_two_columns_of_any_name(first, expected):
    columns = {"a": [f"{first}.12{n}1" for n in range(40)], "b": [f"4.3{n}17" for n in range(40)]}
    export = Export.from_frame(pd.DataFrame(columns))
    assert [is_personal(export, name) for name in columns] == [expected] * 2


def picks(names, joiner, shuffled=True):
    rng = random.Random(0)
    some = (rng.sample(names, rng.randint(1, 3)) for _ in range(150))
    return [joiner.join(one if shuffled else sorted(one)) for one in some]


@pytest.mark.parametrize("kind", [str, lambda name: name.lower().replace(" ", "_")])
def test_choices_joined_by_spaces_are_closed(kind):
    names = [
        "Open well",
        "Deep well",
        "River or lake",
        "Rain",
        "Piped water",
        "Water truck",
        "Kiosk",
    ]
    columns = {"Which sources do you use?": picks([*map(kind, names)], " "), "Q9": texts(150)}
    assert found(columns) == [("Q9", 1)]


def test_answers_that_share_their_phrases_are_open():
    starts, ends = ["lower the price", "fix the site", "more staff"], ["now", "please", "again", ""]
    answers = [f"{a} {b} {c}".strip() for a in starts for b in ends for c in ("", "at weekends")]
    assert found({"Q1": answers, "Q9": texts(24)}) == [("Q1", 1), ("Q9", 1)]


def test_many_different_sentences_are_open_however_often_they_recur():
    columns = {"What went wrong?": [*texts(30)] * 10, "Q9": texts(300)}
    assert found(columns) == [("What went wrong?", 1), ("Q9", 1)]


def test_typed_names_are_a_question():
    shops, header = ["Aldi", "Lidl", "Marks & Spencer", "Tesco", "Spar", "Co-op"], "Which shops?"
    assert found({header: picks(shops, ", ")}) == [(header, 1)]
    assert found({"id": range(90), header: shops[:3] * 30}) == [(header, 1)]
    assert found({"id": range(150), header: picks(shops, ", ", False)}) == [(header, 1)]
    for answers in (
        picks(shops, ", "),
        [*shops, *map(str.lower, shops), "Asda"] * 11 + shops + [""],
    ):
        assert found({header: answers, "Q9": texts(150)}) == [(header, 1), ("Q9", 1)]
    assert found({header: picks(shops, ", ", False), "Q9": texts(150)}) == [("Q9", 1)]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("#", [f"{n * 7919:x}" for n in range(40)], True),
        ("Deelnemer", range(101, 141), True),
        ("Deelnemer", ["", *(f"{n}.0" for n in range(39))], True),
        ("Ref", [f"GB-{n * 37 % 41}" for n in range(40)], True),
        ("Age", [20 + n * 7 % 41 for n in range(40)], False),
        ("Day", [f"2025-03-01T09:00:{n:02}" for n in range(40)], False),
        ("Phone", range(447700900000, 447700900040), False),
    ],
)
def test_ids_in_any_language(header, cells, expected):
    export = Export.from_frame(pd.DataFrame({header: cells, "Q9": texts(40)}))
    assert (id_column(export) == header) == expected


@pytest.mark.parametrize("form", ["{0} {1}son", "{1}son, {0}", "{0} {1}son, {1} {0}ley, Al {0}ton"])
def test_people_are_not_brands(form):
    people = [form.format(first, last) for first in GIVEN[:8] for last in GIVEN[8:16]]
    assert found({"Who taught the class?": people, "Q9": texts(64)}) == [("Q9", 1)]


def test_what_is_left_out_and_why():
    export = survey(200)
    reasons = left_out(export, open_questions(export))
    assert reasons["Site"] == "choices from a list"
    assert reasons["Your full name"] == "personal details"
    assert not {"Q9", "Weight", "Submitted"} & set(reasons)
    assert len(left_out_notes(export, open_questions(export))) == 2
