"""Saves a worked coder of made-up answers. Run it on the last release before a new format.

Beside it go some answers, and the mentions that it found in them.
"""

import json
import random
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np

from openends import Coder
from openends.coding import scaling, storage
from openends.coding.examples import Example
from openends.coding.reading import corpus

HERE = Path(__file__).parent
THEMES = {
    "price": ["the price is too high", "price went up", "a fair price", "lower the price"],
    "staff": ["rude staff", "the staff were slow", "lovely staff", "more staff at the till"],
    "delivery": ["late delivery", "delivery took weeks", "great delivery", "free delivery"],
    "website": ["the website crashes", "slow website", "website search is bad", "fix the website"],
}
ENDINGS = ["", " again", " these days", " honestly", " every time", " this year"]
NAMES = ["Zorvex", "zorvex, Quilla", "Quilla", "Brontik", "Brontik and Zorvex"]
ODD = ["", "no idea", "nothing", "no complaints", "zebras roam", "ZRX", "Quila", "my parcel broke"]


class Letters:
    """A user's own encoder."""

    def encode(self, texts):
        rows = np.zeros((len(texts), 64))
        for row, text in zip(rows, texts, strict=True):
            np.add.at(row, [zlib.crc32(word.encode()) % 64 for word in text.split()], 1)
        return rows


def made_up(count, seed):
    rng = random.Random(seed)
    themes = (rng.sample([*THEMES.values()], rng.choice([1, 2])) for _ in range(count))
    return [". ".join(rng.choice(one) + rng.choice(ENDINGS) for one in some) for some in themes]


def work():
    """With names beside themes, every role, rules, and lessons from a person and a model."""
    answers = made_up(60, 0) + NAMES * 8 + ODD
    coder = Coder(kind="mixed", n_codes=7, encoder=Letters()).fit(answers)
    book = coder.codebook_
    price, staff, delivery, website = (
        book.numbers[coder.predict(THEMES[theme]).sum(0).argmax()] for theme in THEMES
    )
    book = book.merge(delivery, website).change(delivery, always=["parcel"], never=["free"])
    book = book.change(staff, label="Rude staff", description="The staff at the till")
    book = book.change("Zorvex", aliases=["ZRX"]).add("Content", role="nothing")
    examples = [
        Example([staff], "model" if row % 2 else "person", {staff: -1}) if "staff" in text else None
        for row, text in enumerate(answers)
    ]
    coder = coder.revise(book, answers, examples).shifted({staff: 0.2}).split(price, answers)
    coder = coder.extend(coder.codebook_.add("Parking").add("Other").add("Don't know"), answers)
    with patch.object(scaling, "WORTHWHILE", 100), patch.object(corpus, "FIRST", 80):
        return coder.scaled_to(made_up(400, 1), answers)


if __name__ == "__main__":
    coder, answers = work(), made_up(60, 2) + NAMES + ODD + ["no parking", "Quilla has rude staff"]
    coder.save(HERE / f"format{storage.VERSION}.coder")
    found = {"answers": answers, "mentions": coder.code(answers).mentions.tolist()}
    (HERE / f"format{storage.VERSION}.json").write_text(json.dumps(found) + "\n")
