from collections import Counter

import pandas as pd
import pytest

from openends import Study


@pytest.fixture
def worked(study):
    study.set_net("Wish", [1, 2], "Both")
    study.set_net("Wish", [3, 4], "")
    study.decide("Wish", study.select("Wish")[::7], add=3)
    study.decide("Wish", study.select("Wish")[3::11], status="other")
    return study


def boxes(study):
    """Each row's answers, looked up by their text."""
    answers = {a.text.lower(): a for a in study.answers("Wish", limit=999).answers}
    table = study.table(["Wish #1", "Wish #2"])
    return [[answers[cell.lower()] for cell in row if cell] for row in table.to_numpy()]


def test_counts_are_of_respondents(worked):
    rows = [{code for answer in row for code in answer.codes} for row in boxes(worked)]
    counts = worked.counts("Wish")
    assert counts.codes == Counter(code for row in rows for code in row)
    assert counts.nets == {"Both": sum(bool(row & {1, 2}) for row in rows)}
    assert counts.statuses["coded"] == sum(map(bool, rows))
    assert sum(counts.statuses.values()) == counts.respondents == 160
    assert counts.answering == sum(map(bool, boxes(worked)))
    assert counts.confirmed == len(worked.select("Wish", confirmed=True))


def test_responses_unite_the_boxes(worked):
    responses, rows = worked.responses("Wish"), boxes(worked)
    ordered = [list(dict.fromkeys(code for a in row for code in a.codes)) for row in rows]
    mentions = responses.mentions()
    assert mentions[["row", "code"]].to_numpy().tolist() == [
        [row, code] for row, codes in enumerate(ordered) for code in codes
    ]
    texts = {a.id: a.text.lower() for a in worked.answers("Wish", limit=999).answers}
    assert all(texts[m.answer] in responses.texts[m.row].lower() for m in mentions.itertuples())
    names = {number: f"c{number}" for number in range(1, 5)}
    assert responses.joined(names).tolist() == [";".join(map(names.get, c)) for c in ordered]
    assert responses.texts.tolist() == [" | ".join(a.text for a in row) for row in rows]
    assert responses.confirmed.tolist() == [bool(r) and all(a.confirmed for a in r) for r in rows]
    assert responses.ids[7] == "0007"
    assert set(responses.weights) == {0.5, 1, 2.5}
    assert not worked.responses("Wish", machine=True).confirmed.any()


@pytest.mark.parametrize(
    ("where", "meets"),
    [
        ({"code": 3}, lambda a: 3 in a.codes),
        ({"net": "both"}, lambda a: {1, 2} & set(a.codes)),
        ({"status": "other"}, lambda a: a.status == "other"),
        ({"confirmed": False, "code": 2}, lambda a: not a.confirmed and 2 in a.codes),
        ({"words": 'PRICE "too high"'}, lambda a: "price is too high" in a.text),
        ({"max_confidence": 0.99}, lambda a: any(m.confidence <= 0.99 for m in a.mentions)),
        (
            {"code": 3, "min_confidence": 1},
            lambda a: (3, 1) in [(m.code, m.confidence) for m in a.mentions],
        ),
        ({"wave": "May", "code": None}, lambda a: True),
    ],
)
def test_filters_against_a_plain_loop(worked, where, meets):
    expected = [a for a in worked.answers("Wish", limit=999, order="input").answers if meets(a)]
    page = worked.answers("Wish", limit=999, order="input", **where)
    assert list(page.answers) == expected != []
    assert (page.total, page.count) == (len(expected), sum(a.count for a in expected))


@pytest.mark.parametrize("question", ["why", "Wish"])
def test_a_list_has_the_respondents_that_tables_count(worked, question):
    responses, counts = worked.responses(question), worked.counts(question)
    for number, count in counts.codes.items():
        assert worked.answers(question, code=number).respondents == count
    for status in ("other", "nothing", "dont_know"):
        assert worked.answers(question, status=status).respondents == counts.statuses[status]
    both = responses.codes[:, [0, 2]].all(axis=1).sum()
    assert worked.answers(question, code=[1, 3]).respondents == both > 0


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("don't", [0, 1]),
        ("DON’T", [0, 1]),
        ("dont", [0, 1]),
        ("“car park”", [0]),
        ("park car", [0, 3]),
        ("fria", [2]),
        ("FRÍ", [2]),
        ("ice", [3]),
        ("eau", [4]),
        ("l'eau", [4]),
        ("太贵", [5]),
        ("wifi", [5]),
        ("c++", [6]),
        ("(r.*", []),
        ("h&m,", [6]),
    ],
)
def test_search_finds_words_and_their_beginnings(query, found):
    texts = ["I don’t like the car  park", "Don't raise the price", "Agua fría", "Ice, park a car"]
    texts += ["l’eau est froide", "价格太贵了wifi", "C++ at H&M"]
    table = pd.DataFrame({"why": texts})
    study = Study.create(table, columns=["why"], codebook=["Price"], encoder="tfidf")
    assert study.select(words=query) == found


def test_a_group_counts_only_its_own_respondents(study):
    table = study.table()
    expected = Counter(table["why"][(table["region"] == "North") & (table["why"] != "")])
    page = study.answers("why", limit=999, group=("region", "north"))
    assert {a.text: a.count for a in page.answers} == expected
    assert study.groups() == {"region": ["North", "South"]}


@pytest.mark.parametrize("order", ["count", "confidence", "doubt", "input"])
def test_pages_fit_together(worked, order):
    whole = worked.answers("Wish", limit=999, order=order).answers
    pages = [worked.answers("Wish", offset, 17, order).answers for offset in range(0, 400, 17)]
    assert [answer for page in pages for answer in page] == list(whole)
    if order == "count":
        assert [a.count for a in whole] == sorted((a.count for a in whole), reverse=True)


def test_search_by_meaning_and_similar_answers(study):
    found = study.answers("why", meaning="late delivery", limit=5).answers
    assert all("delivery" in answer.text for answer in found)
    similar = study.answers("why", like=found[0].id, limit=5).answers
    assert all("delivery" in answer.text and answer.id != found[0].id for answer in similar)


def test_quotes_have_the_code_and_differ(study):
    quotes = study.quotes("why", 2, n=4)
    assert len({quote.text for quote in quotes}) == 4
    assert all(2 in quote.codes for quote in quotes)


def test_a_frozen_study_stays_as_it_was(study):
    frozen, label = study.frozen(), study.codebook("why")[0].label
    study.rename("why", 1, "Changed")
    study.prefer(by=["region"])
    assert (frozen.codebook("why")[0].label, frozen.preferences) == (label, {})
    assert study.revision == frozen.revision + 2


def test_identical_answers_are_one_but_stay_as_typed(tmp_path):
    typed = ["Too dear", " too  DEAR ", "too dear!", "", "  "]
    study = Study.create(pd.DataFrame({"why": typed}), tmp_path, encoder="tfidf")
    assert [(a.text, a.count) for a in study.answers().answers] == [
        ("Too dear", 2),
        ("too dear!", 1),
    ]
    assert study.responses().texts.tolist() == typed


def test_near_copies_are_flagged_across_respondents_and_still_counted(tmp_path, survey):
    pasted = "As a valued customer I find that the overall price of the service is rather too high"
    twice = "I wrote this long answer about the late delivery in both of the boxes on the page"
    chinese = "这家餐厅的服务态度非常好菜品也很新鲜价格合理下次一定还会再来的推荐给大家"
    table = survey(60)[["id", "Wish #1", "Wish #2"]]
    table.iloc[:8, 1:] = [
        [pasted, ""],
        ["", pasted.replace("rather", "much").upper() + "!"],
        [pasted, ""],
        [twice, twice],
        ["too dear", ""],
        ["too dear", ""],
        [chinese, ""],
        [chinese + "哦", ""],
    ]
    study = Study.create(table, tmp_path, columns=["Wish"], encoder="tfidf", n_codes=4)
    groups = [group.respondents for group in study.copies()]
    assert groups == [("0000", "0001", "0002"), ("0006", "0007")]
    assert study.answers(near_copy=True).count == 5
    assert study.responses().answering[:8].all()
