"""A discovered label means what it counts."""

import numpy as np
import pytest

from openends import Coder
from openends.cluster import NEOKMedoids
from openends.coding.arrays import directions
from openends.coding.discovery.engines import neo_kmedoids

MAPS = ["the map loads slowly", "the map is slow to open", "maps take ages to appear"]
LOGIN = ["login fails often", "I get logged out daily", "the password reset is broken"]
TICKETS = ["tickets vanish", "my ticket would not scan", "buying a ticket is hard"]


def fitted(texts, **settings):
    coder = Coder(kind="themes", **settings).fit(texts)
    return coder, coder.predict(texts)


def test_the_survey_s_own_subject_is_no_theme():
    frames = ["In Quibbo, {}", "I like Quibbo. But {}", "Quibbo is what I use all day, and {}"]
    texts = [frame.format(said) for said in MAPS + LOGIN + TICKETS for frame in frames]
    coder, found = fitted(texts, question="What would you change about Quibbo?")
    assert sorted(np.flatnonzero(column).tolist() for column in found.T) == [
        list(range(start, start + 9)) for start in (0, 9, 18)
    ]
    assert "quibbo" not in " ".join(coder.codebook_.labels).lower()


def test_what_fits_no_label_stays_in_other(coder):
    strays = ["Plant some trees outside", "The music is dreadful", "Send fewer e-mails"]
    assert coder.code(strays).status.tolist() == ["other"] * 3


def test_two_names_for_one_thing_make_one_code():
    ends = ["", " please", " every week", " near the door", " upstairs", " again", " as ever"]
    things = ["noisy lorries", "noisy trucks", "stale coffee", "late invoices"]
    _, found = fitted([thing + end for thing in things for end in ends])
    assert found[:14].any(0).sum() == 1 and found[:14].any(1).all()


def test_a_general_heading_gathers_words_that_no_phrase_does():
    said = ["too expensive", "the cost", "not affordable", "overpriced", "make it cheaper"]
    texts = [f"{start}{end}" for start in said + TICKETS for end in ("", " really", " for me")]
    coder, found = fitted(texts)
    assert found[:15, coder.codebook_.labels.index("Price")].all()


def test_a_long_answer_collects_no_codes_by_its_length(coder):
    filler = "I have been a member for years. My sister told me about you. We live quite far. " * 3
    assert coder.predict([filler + "The car park is always full."]).sum() == 1


def test_each_code_has_a_description_of_one_line(coder):
    for code in coder.codebook_:
        assert code.keywords[0] in code.description and len(code.description) < 140


@pytest.mark.parametrize("encoder", ["english", "tfidf"])
def test_contact_details_and_placeholders_reach_no_code(encoder):
    starts = ["Email", "Write to", "Contact", "Please email", "Just ask", "Reply to"]
    secrets = ["ada.quill@example.org", "https://quill.example/ada", "[REDACTED NAME]"]
    texts = [f"{start} {secret} about my refund" for start in starts for secret in secrets]
    texts += [f"{start} {secret}" for start in starts for secret in secrets] + MAPS + TICKETS
    drafted = fitted(texts, encoder=encoder)[0].codebook_
    proposed = fitted(texts, encoder=encoder, codebook=["Maps"])[0].propose(texts)
    assert any("refund" in code.keywords for code in proposed)
    shown = repr([*drafted, *proposed]).lower()
    assert not any(part in shown for part in ("quill", "example.", "redacted", "'ada", "'org"))


def test_answers_that_are_all_contact_details_make_no_code():
    coder, found = fitted([f"ada{n}@example.org" for n in range(9)], encoder="tfidf")
    assert found.shape == (9, 0) and not coder.propose(["bo@example.org"])


def test_a_label_that_complains_takes_no_praise():
    ends = ["", " today", " again", " as ever", " at the door", " on Monday"]
    coder, _ = fitted([start + end for start in ["rude staff", *MAPS, *TICKETS] for end in ends])
    rude, lovely = coder.predict(["the staff were rude", "the staff were lovely"])
    assert rude.any() and not lovely.any()


def test_a_proposal_takes_what_it_promised(answers, cache):
    rare = [
        f"{start} goggles{end}" for start in ("Lend", "Rinse") for end in (" here", "!", " too")
    ]
    texts = [*answers, *rare, "goggles for the pool", "spare goggles"]
    coder = Coder(codebook=["Parking", "Price", "Staff", "Classes"], cache=cache).fit(texts)
    (new,) = [code for code in coder.propose(texts) if "goggles" in code.keywords]
    book = coder.codebook_.add(new.label, quote=new.quote, examples=new.examples)
    taken = coder.revise(book, texts).predict(texts)[:, -1]
    assert np.flatnonzero(taken).tolist() == list(range(len(answers), len(texts)))


def test_a_code_that_nobody_mentions_gets_nobody_until_somebody_does(answers, cache):
    coder = Coder(codebook=["Parking", "Price", "Pet insurance", "Flights"], cache=cache)
    assert not coder.fit_predict(answers)[:, 2:].any()
    assert coder.predict(["My flight was late"]).tolist() == [[False, False, False, True]]


def test_overlap_and_outliers_come_from_the_data():
    rng, axes = np.random.default_rng(0), np.eye(40)
    groups = np.repeat(axes[:3], 60, axis=0) + rng.normal(0, 0.1, (180, 40))
    between, strays = axes[0] + axes[1] + rng.normal(0, 0.01, (6, 40)), axes[20:35]
    points = directions(np.vstack([groups, between, strays]))
    members, medoids, _ = neo_kmedoids(points, np.ones(len(points)), 3, 0)
    assert sorted(medoids // 60) == [0, 1, 2]
    assert (members[180:186].sum(1) == 2).all() and not members[186:].any()
    alpha, beta = members.sum(1).mean() - 1, 1 - members.any(1).mean()
    library = NEOKMedoids(3, alpha, beta, "cosine").fit(points)
    assert set(library.medoid_indices_) == set(medoids)
