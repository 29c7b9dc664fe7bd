import random

import numpy as np
import pytest

from openends.coding.reading.cues import cues_of, roots, saying
from openends.coding.reading.headings import headings
from openends.coding.reading.reader import Reader
from openends.text import function_words, words


def block_of(texts):
    return Reader.of(texts, (), "tfidf").read(texts, np.ones(len(texts), int))


@pytest.mark.parametrize(
    ("cue", "text", "said"),
    [
        ("wait", "we waited", True),
        ("price", "the pricing", True),
        ("stop", "it stopped", True),
        ("delivery", "late deliveries", True),
        ("staffing", "rude staff", False),
        ("age", "the agent", False),
        ("value money", "for the money it is good value", True),
        ("value money", "no value", False),
    ],
)
def test_a_cue_is_said_in_any_form_and_order(cue, text, said):
    assert saying(block_of([text]), [[cue]])[0, 0] == said


def test_saying_matches_plain_loops():
    rng, known = random.Random(0), ["park", "parks", "parking", "fee", "fees", "cold", "colder"]
    texts = [" ".join(rng.sample(known, 3)) for _ in range(40)]
    cues = [[" ".join(rng.sample(known, n)) for n in sizes] for sizes in ([], [1], [2], [1, 3]) * 4]
    heard = [{root for word in words(text) for root in roots(word)} for text in texts]
    expected = [[any(set(cue.split()) <= has for cue in some) for some in cues] for has in heard]
    assert saying(block_of(texts), cues).toarray().tolist() == expected


def test_each_part_of_a_label_is_a_cue():
    cues = cues_of("Cost of tickets & too few seats", function_words("en"))
    assert cues == ["cost ticket", "seat too"]


def test_no_heading_is_there_twice_or_names_a_net():
    labels, nets = [h.label for h in headings()], {h.net for h in headings()}
    assert len(set(labels)) == len(labels) and not nets & set(labels)
