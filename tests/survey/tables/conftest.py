"""A survey whose true codes are known, and which a coder gets wrong in a lopsided way."""

import numpy as np
import pandas as pd
import pytest

from openends import Study

WORDS = {
    "Price": "price cost money fee charge bill expense tariff rate payment budget discount value",
    "Staff": "staff worker manager cashier helper crew team clerk waiter trainer boss guard cook",
    "Parking": "parking car garage lot ticket barrier vehicle driveway space bay kerb ramp meter",
    "Food": "food meal salad bread soup lunch dinner snack cake coffee menu pizza fruit",
    "Noise": "noise music echo shouting radio alarm racket speaker drilling traffic bang hum din",
}
FILLER = "really often sadly today again lately mostly still rather simply always maybe"
PLACES = "entrance lobby branch office corner hall floor building annex shop desk yard"


class Known:
    def __init__(self, rows, seed, shares=(0.35, 0.25, 0.15, 0.1, 0.05)):
        rng = np.random.default_rng(seed)
        self.truth = rng.random((rows, len(WORDS))) < shares
        pools = [words.split() for words in WORDS.values()]
        filler, places = FILLER.split(), PLACES.split()

        def say(has):
            things = [rng.choice(pools[n]) for n in np.flatnonzero(has)] or ["weather"]
            if rng.random() < 0.15:
                things.append(rng.choice(pools[rng.integers(len(pools))]))
            return ". ".join(
                f"The {thing} at the {rng.choice(places)} is {rng.choice(filler)} poor"
                for thing in things
            )

        self.table = pd.DataFrame(
            {"why": [*map(say, self.truth)], "weight": rng.lognormal(0, 0.5, rows)}
        )
        self.codes = {
            text: np.compress(has, [*WORDS]).tolist()
            for text, has in zip(self.table["why"], self.truth, strict=True)
        }
        self.truth = np.array([np.isin([*WORDS], self.codes[text]) for text in self.table["why"]])

    def study(self, folder, rows=slice(None), **options):
        options = {"codebook": [*WORDS], "encoder": "tfidf", "wave": "May"} | options
        return Study.create(self.table[rows], folder, columns=["why"], **options)

    def correct(self, study, answers, **options):
        """Decide these answers truly, as far as their codes are still there."""
        labels = study.codebook().labels
        verdicts = {a.id: [code for code in self.codes[a.text] if code in labels] for a in answers}
        if verdicts:
            study.decide_each(None, verdicts, **options)


@pytest.fixture(scope="session")
def known():
    return Known
