"""Words and phrases that always earn a code, and those that bar it."""

from collections.abc import Sequence

import numpy as np

from openends.coding.codebook import Codebook
from openends.coding.mentions import Mentions, certain
from openends.coding.scoring.names.wording import Wording
from openends.coding.scoring.names.writing import fold, tokens

ONLY = "*"
"""As a rule that bars: every answer that no rule earns the code."""


def rulings(texts: Sequence[str], codebook: Codebook) -> Mentions:
    """A mention for each answer and code that a rule speaks of, by answer and then by start.

    Its confidence is 0 where a rule bars the code, which outranks one that earns it.
    """
    rules = [
        (Wording(phrase), code.number, earns)
        for code in codebook
        for earns, phrases in ((False, code.never), (True, code.always))
        for phrase in phrases
        if earns or phrase != ONLY
    ]
    exclusive = [code.number for code in codebook if ONLY in code.never]
    records = []
    for answer, text in enumerate(texts if rules or exclusive else ()):
        folded, ruled = fold.__wrapped__(text), {}
        if likely := [rule for rule in rules if rule[0].longest in folded]:
            words = tokens(text)
            for wording, number, earns in likely:
                if number not in ruled and (span := next(wording.spans(text, words), None)):
                    ruled[number] = answer, *span, number, earns
        ruled = {number: (answer, 0, 0, number, False) for number in exclusive} | ruled
        records += sorted(ruled.values())
    answers, starts, ends, codes, earned = np.array(records, int).reshape(-1, 5).T
    mentions = certain(answers, codes, starts, ends, source="rule")
    mentions["confidence"] = earned
    return mentions
