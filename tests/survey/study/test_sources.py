"""A person outranks a rule, a rule a language model, and that the coder."""

import random

import numpy as np
import pandas as pd
import pytest

from openends import Study
from openends.survey.store.snapshot import Change
from openends.survey.study.deciding import layer_of


def by_model(study, verdicts, name="a model"):
    def edit(sheet):
        layer = layer_of(sheet, list(verdicts.values()))
        return Change("Asked", verdicts=sheet.records(np.array([*verdicts]), layer, "model", name))

    study._edit(edit, "why")


def codes(study):
    return {a.id: set(a.codes) for a in study.answers("why", limit=999).answers}


@pytest.mark.parametrize("seed", range(3))
def test_any_verdicts_and_withdrawals_against_a_plain_loop(study, seed):
    rng, coder = random.Random(seed), codes(study)
    texts = {a.id: a.text.lower().split() for a in study.answers("why", limit=999).answers}
    texts = {id: {word.strip(".") for word in words} for id, words in texts.items()}
    said, always, never = {"person": [], "model": []}, None, None
    for _ in range(25):
        source, name = rng.choice([*said]), rng.choice(["Ann", "Bo"])
        ids, given = rng.sample(range(20), 4), rng.sample([1, 2, 3, 4], rng.randrange(3))
        match rng.randrange(6):
            case 0:
                study.withdraw("why", source, name)
                said[source] = [one for one in said[source] if one[0] != name]
            case 1:
                always, never = rng.sample(["price", "staff", "the", "delivery", "zebra"], 2)
                study.change("why", 2, always=[always], never=[never])
            case _ if source == "model":
                by_model(study, dict.fromkeys(ids, given), name)
                said[source] += [(name, id, given) for id in ids]
            case _:
                standing = {id: set(own) for _, id, own in said[source]}
                study.decide("why", ids, given, by=name)
                said[source] += [(name, id, given) for id in ids if standing.get(id) != {*given}]
        expected = coder | {id: set(own) for _, id, own in said["model"]}
        for id, words in texts.items():
            if never in words or always in words:
                expected[id] = expected[id] - {2} if never in words else expected[id] | {2}
        assert codes(study) == expected | {id: set(own) for _, id, own in said["person"]}
    assert codes(Study(study.folder)) == codes(study)
    assert study.counts("why").confirmed == len({id for _, id, _ in said["person"]})


def test_each_source_is_named_and_holds_in_a_later_wave(study, survey):
    ruled, modelled, decided = (
        study.select("why", words=w)[0] for w in ("crashes", "rude", "lost")
    )
    by_model(study, {modelled: [4]})
    study.decide("why", decided, [4], by="Ann")
    study.change("why", 3, always=["crashes"])
    study.add_wave(survey(first_id=500))
    study.recode()
    size = study.counts("why", "may").distinct
    for first in (0, size):
        found = [
            study.answers("why", ids=[first + i]).answers[0] for i in (ruled, modelled, decided)
        ]
        assert [(a.source, a.by, a.confirmed) for a in found] == [
            ("rule", "", False),
            ("model", "a model", False),
            ("person", "Ann", True),
        ]
        (mention,) = (m for m in found[0].mentions if m.source == "rule")
        assert found[0].text[mention.start : mention.end] == "crashes"


def test_a_model_says_nothing_of_a_code_that_came_later(study):
    ids = study.select("why", words='"late delivery"')
    by_model(study, dict.fromkeys(ids, (1,)))
    code = study.add_code("why", "Late delivery")
    assert all(codes(study)[id] == {1, code.number} for id in ids)


def test_a_corrected_tone_stays_through_other_edits(study):
    def tone():
        (answer,) = study.answers("why", ids=[id]).answers
        return next(m.tone for m in answer.mentions if m.code != 2)

    id = next(a.id for a in study.answers("why", code=1).answers if len(a.codes) == 1)
    study.confirm("why", id)
    study.relearn("why")
    wanted = 1 if tone() < 1 else -1
    study.decide("why", id, tone={1: wanted})
    assert study.stale("why")
    for edit in (
        lambda: study.decide("why", id, add=2),
        lambda: study.decide("why", id, [2, 1]),
        lambda: study.recode("why"),
        lambda: study.split("why", 1),
    ):
        edit()
        assert tone() == wanted
    with pytest.raises(ValueError, match="Add the code first"):
        study.decide("why", id, tone={3: 1})


def test_a_role_is_stored_and_not_read_from_the_label(study):
    before = study.counts("why")
    study.rename("why", 1, "Misc")
    study.recode("why")
    assert study.counts("why").codes == before.codes and study.codebook("why")[0].role == "theme"
    study.change("why", 1, role="dont_know")
    assert study.counts("why").codes[1] == before.codes[1] + before.statuses["dont_know"]


def test_a_code_follows_its_present_words_from_the_next_recode(survey, encoder):
    table = pd.DataFrame({"why": survey(300, new_theme=True)["why"]})
    study = Study.create(table, codebook=["Price", "Staff", "Theme A"], encoder=encoder)
    parking = set(study.select(words="parking"))
    study.change(None, 3, "Parking", "Parking spaces and the garage")
    assert len(parking & set(study.select(code=3))) < 0.5 * len(parking)
    study.recode()
    assert len(parking & set(study.select(code=3))) > 0.9 * len(parking)
