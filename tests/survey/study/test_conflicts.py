"""A change applies to what the person saw. Newer work is merged with it, or it is refused."""

import pytest

from openends.errors import Fixable
from openends.survey import Conflict, Seen


def answer(study, id):
    return study.answers("why", ids=[id]).answers[0]


def look(study, id):
    return {id: Seen(answer(study, id).codes or answer(study, id).status, study.revision)}


def only(study, code):
    return next(a.id for a in study.answers("why", code=code).answers if len(a.codes) == 1)


def test_two_people_s_additions_are_both_kept_but_a_replacement_is_refused(study):
    seen, revision = look(study, id := only(study, 1)), study.revision
    study.decide("why", id, add=2, by="Ann")
    study.decide("why", id, seen=seen)
    study.decide("why", id, add=3, seen=seen, by="Bo")
    assert (answer(study, id).codes, answer(study, id).by) == ([1, 2, 3], "Bo")
    for replace in (
        lambda: study.decide("why", id, [4], seen=seen),
        lambda: study.decide("why", id, status="other", revision=revision),
        lambda: study.clear("why", id, seen),
    ):
        with pytest.raises(Conflict, match="meanwhile"):
            replace()
    study.decide("why", id, [4], seen=look(study, id))
    assert answer(study, id).codes == [4]


def test_accepting_fixes_what_was_seen_and_scores_it_as_right(study):
    id = study.sample("why", 1)[0].id
    other = next(n for n in study.codebook("why").numbers if n not in answer(study, id).codes)
    study.decide("why", id, seen={id: Seen([other], study.revision)}, sampled=[id])
    assert answer(study, id).codes == [other]
    assert study.accuracy("why").estimate == 1


def test_seen_codes_follow_merges_splits_and_deletions(study):
    ids = [only(study, code) for code in (1, 2, 3)]
    seen = {id: one for id in ids for one in look(study, id).values()}
    study.merge("why", 4, 2)
    study.delete("why", 3)
    study.split("why", 1)
    part = answer(study, ids[0]).codes
    study.decide("why", ids, seen=seen)
    assert [answer(study, id).codes for id in ids] == [part, [4], []] and min(part) > 4


def test_ids_from_a_wave_that_has_gone_are_refused(study, survey):
    first = study.revision
    study.add_wave(survey(30, seed=1, first_id=500))
    study.decide("why", 0, add=1, revision=first)
    study.undo()
    ids, revision = study.select("why", wave="Wave 2"), study.revision
    study.undo()
    study.add_wave(survey(90, seed=2, first_id=500))
    with pytest.raises(Conflict, match="Choose the answers again"):
        study.decide("why", ids, add=1, revision=revision)


def test_a_field_that_changed_meanwhile_is_not_written_over(study):
    was = {name: getattr(study.codebook("why")[0], name) for name in ("description", "net")}
    study.change("why", 1, description="Ann's", was=was)
    study.change("why", 1, net="Bo's", was=was)
    with pytest.raises(Conflict, match="description"):
        study.change("why", 1, description="Bo's", was=was)
    assert (study.codebook("why")[0].description, study.codebook("why")[0].net) == ("Ann's", "Bo's")


def test_undo_takes_only_the_step_that_was_seen(study):
    study.rename("why", 1, "First")
    study.confirm("why", 0)
    revision = study.revision
    study.relearn("why")
    study.undo(revision)
    with pytest.raises(Conflict):
        study.undo(revision)
    assert study.codebook("why")[0].label == "First"


@pytest.mark.parametrize("question", ["why", "Wish"])
@pytest.mark.parametrize("kind", ["split", "code"])
def test_a_plan_is_applied_exactly_and_moves_nothing_else(study, coding, question, kind):
    study.decide(question, study.select(question)[:40:2], add=2)
    study.relearn(question)
    before = coding(study, question)
    if kind == "split":
        plan = study.plan_split(question, 1, 3, limit=999)
    else:
        plan = study.plan_code(question, "Late", examples=["late delivery"], limit=999)
    study.relearn(question)
    new = study.apply(plan, [f"New {n}" for n in range(len(plan.previews))], "A net")
    assert not study.stale(question) and "“New 0”" in study.next_undo
    for preview, code in zip(plan.previews, new, strict=True):
        assert preview.page.ids.tolist() == study.select(question, code=code.number) != []
        assert code.net == "A net"
    old = {2, 3, 4} if kind == "split" else {1, 2, 3, 4}
    assert [c & old for _, c in coding(study, question)] == [c & old for _, c in before]


def test_a_plan_is_refused_after_another_edit(study):
    plan = study.plan_split("why", 1)
    study.merge("why", 1, 2)
    with pytest.raises(Conflict, match="preview"):
        study.apply(plan)


def test_a_new_code_says_which_decided_answers_it_leaves_out(study):
    first, *others = ids = study.select("why", words='"late delivery"')
    study.confirm("why", ids)
    plan = study.plan_code("why", "Late delivery", answers=[first])
    assert "a person decided" in plan.skipped
    (code,) = study.apply(plan)
    assert {*study.select("why", code=code.number)} & {first, *others} == {first}


def test_no_change_is_no_step_and_keeps_redo(study):
    study.decide("why", 0, [1])
    study.rename("why", 1, "Later")
    study.undo()
    code, revision = study.codebook("why")[0], study.revision
    assert {
        study.change("why", 1, code.label, code.description, code.net),
        study.set_net("why", [], "A net"),
        study.move("why", 1, before=2),
        study.decide("why", 0, add=1),
        study.clear("why", 1),
        study.set_codebook("why", study.codebook("why")),
        study.reopen_wave("may"),
    } == {"Nothing changed"}
    assert study.revision == revision and study.next_redo


def test_the_history_says_what_changed_where_and_who_did_it(study):
    study.person = "Ann"
    study.rename("Wish", 1, "Cost")
    study.change("Wish", 1, description="What it costs", net="Money")
    study.decide("Wish", study.select("Wish", status="dont_know"), add=1)
    study.decide("why", study.select("why", status="nothing"), status="dont_know")
    described, added, marked = (step.summary for step in study.history()[2:])
    assert described == "Described “Cost” as “What it costs”; put it in the net “Money” in “Wish”"
    assert added.startswith("Added “Cost” to “don't know” (")
    assert marked.endswith("times) as Don't know in “why”")
    assert (study.next_step().question, study.next_step().person) == ("why", "Ann")


def test_merging_nets_can_be_asked_about_and_merging_codes_keeps_a_description(study):
    study.change("why", 1, description="", net="One")
    study.change("why", 2, description="Kept", net="Two")
    with pytest.raises(Fixable, match="would be merged"):
        study.rename_net("why", "One", "two", merge=False)
    study.merge("why", 1, 2)
    assert study.codebook("why")[0].description == "Kept"
