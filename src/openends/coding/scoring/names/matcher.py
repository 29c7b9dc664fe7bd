"""Codes that are given by what is written."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import repeat

import numpy as np

from openends.coding.codebook import Code, Codebook
from openends.coding.mentions import Mentions, certain
from openends.coding.scoring.names.gathering import proper, sampled
from openends.coding.scoring.names.lexicon import Lexicon
from openends.coding.scoring.names.listing import AROUND, UNLISTED, spelled
from openends.coding.scoring.names.writing import (
    BREAKS,
    items,
    length,
    name_key,
    spelling,
    written,
)
from openends.text import non_answer
from openends.text.masking import mask_all

FEWEST = 3  # People who give a name, before it has a code.


@dataclass(frozen=True, eq=False)
class Names:
    """Gives an answer the codes whose label or alias it has, however that is typed."""

    kind: str
    """ "names", or "mixed" if what is left of an answer is coded by meaning."""
    numbers: list[int] = field(default_factory=list)
    """The codes that only their spellings earn."""
    former: dict[str, int] = field(default_factory=dict)
    """The codes' labels so far, and longer forms of them. So a renamed code keeps its answers."""
    others: tuple[str, ...] = ()
    """Names that have no code, and that would pass for one that has: "Ireland", "New York"."""
    fillers: frozenset[str] = frozenset()
    learned: dict[str, int] = field(default_factory=dict)
    """Spellings that examples have placed."""
    spaced: bool = True
    """Whether a space alone may stand between two names, or between a name and a phrase."""
    coined: frozenset[str] = frozenset()
    """The keys of the survey's words that no dictionary has: "Scipy"."""

    def revised(self, codebook: Codebook) -> Names:
        """For an edited codebook.

        Among mixed codes, one that a person adds is a name if it has an alias or people wrote it.
        So is a theme that a name labels, or it would count other names under that one.
        """
        others, seen = set(map(name_key, self.others)), set(self.former.values())

        def is_name(code: Code) -> bool:
            if self.kind == "names" or code.number in self.numbers:
                return True
            key = name_key(code.label)
            known = key in self.coined if code.keywords else bool(code.aliases) or key in others
            return known and code.number not in seen

        codes = [code for code in codebook if code.role == "theme"]
        former = self.former | {code.label: code.number for code in codes}
        return replace(self, numbers=[c.number for c in codes if is_name(c)], former=former)

    def taught(self, examples: Iterable[tuple[str, Container[int]]], codebook: Codebook) -> Names:
        """With the spellings that these texts and their codes teach, in place of earlier ones.

        A text teaches one where it lacks one code, and has one name that has none or is a slip.
        """
        lexicon, votes = replace(self, learned={}).lexicon(codebook), defaultdict(set)
        for text, codes in examples:
            found = list(spelled(text, lexicon))
            missing = {n for n in self.numbers if n in codes} - {name for (name, _), _ in found}
            odd = [
                form
                for (name, key), form in found
                if name not in codes and lexicon.names.get(key, UNLISTED) == UNLISTED
            ]
            if len(odd) == 1 and len(missing) <= 1:
                votes[odd[0]].add(min(missing, default=UNLISTED))
        agreed = {form: min(numbers) for form, numbers in votes.items() if len(numbers) == 1}
        return replace(self, learned=agreed)

    def find(self, texts: Sequence[str], codebook: Codebook) -> Mentions:
        """Each text's names, once each, in the order of mention."""
        if not (spellings := self._spellings(codebook)):
            return certain([], [])
        lexicon = Lexicon(spellings, self.fillers, self.spaced)

        @lru_cache(2**19)
        def named(part: str, parted: bool) -> list[tuple[int, int, int]]:
            words = written(part)
            hits = (hit for hit in lexicon.hits(part, words, parted) if hit.name != UNLISTED)
            return [(name, words[first].start, words[last - 1].end) for first, last, name in hits]

        def records() -> Iterator[tuple[int, int, int, int]]:
            cut = self._cutter(spellings)
            for answer, text in enumerate(texts):
                offset, seen = 0, set()
                for part, parted in cut(text):
                    for name, start, end in named(part, parted):
                        if name not in seen:
                            seen.add(name)
                            yield answer, name, offset + start, offset + end
                    offset += len(part) + 1

        return certain(*np.fromiter(records(), np.dtype((np.int64, 4))).T)

    def rest(self, texts: Sequence[str], codebook: Codebook) -> list[str]:
        """The texts, with spaces in place of each item that is no more than a name."""
        lexicon = self.lexicon(codebook)

        def without_names(text: str) -> str:
            words, left = written(text), list(text)
            hits = [hit for hit in lexicon.hits(text, words) if hit.name != UNLISTED]
            unknown, kept = lexicon.unknown(words, hits), False
            taken = {place for first, last, _ in hits for place in range(first, last)}
            for start, end in items(words):
                if taken.intersection(range(start, end)) and sum(unknown[start:end]) <= AROUND:
                    first, last = words[start].start, words[end - 1].end
                    left[first:last] = " " * (last - first)
                else:
                    kept = kept or any(unknown[start:end])
            return "".join(left) if kept or not hits else ""

        return list(map(without_names, texts))

    def spellings(
        self, texts: Sequence[str], counts: Iterable[int], codebook: Codebook
    ) -> dict[int, dict[str, int]]:
        """By code number: how often each spelling was written, the commonest first.

        Under `UNLISTED` are the names that have no code. Case, accents and spaces are ignored,
        and contact details left out.
        """
        spellings = self._spellings(codebook)
        lexicon, cut = Lexicon(spellings, self.fillers, self.spaced), self._cutter(spellings)
        parts: Counter[tuple[str, bool]] = Counter()
        for text, people in zip(mask_all(texts, keep_length=True), counts, strict=True):
            for part, parted in cut(text):
                parts[part.strip(), parted] += people
        forms: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        for (text, parted), people in parts.items():
            for place, form in spelled(text, lexicon, parted):
                forms[place][form] += people
        listed: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for (number, _), some in sorted(forms.items(), key=lambda x: (-x[1].total(), x[0])):
            listed[number][proper(some)] = some.total()
        return dict(listed)

    def has_unlisted(self, before: str) -> bool:
        """Whether what is written before an answer's first code sets a name of its own apart."""
        words = written(before + "x")
        return any(
            length(words[start:end]) <= AROUND + 1
            and any(
                word.key not in self.fillers
                and (end - start == 1 or not before[word.start].islower())
                for word in words[start:end]
            )
            and not non_answer(spelling(before, words[start:end]))
            for start, end in list(items(words))[:-1]
        )

    def propose(
        self, texts: Sequence[str], counts: Sequence[int], codebook: Codebook
    ) -> list[Code]:
        """The names without a code that enough people give to have one, the commonest first."""
        said = dict(sampled(texts, counts))
        unlisted = self.spellings(list(said), said.values(), codebook).get(UNLISTED, {})
        set_aside = {name_key(name) for code in codebook for name in (code.label, *code.aliases)}
        least = fewest(sum(said.values()))
        common = [
            n for n, people in unlisted.items() if people >= least and name_key(n) not in set_aside
        ]
        return [
            Code(number, label_of(name), quote=name, role="theme")
            for number, name in enumerate(common, codebook.next_number)
        ]

    def lexicon(self, codebook: Codebook) -> Lexicon:
        return Lexicon(self._spellings(codebook), self.fillers, self.spaced)

    def _cutter(self, spellings: Iterable[str]) -> Callable[[str], Iterable[tuple[str, bool]]]:
        """Cuts a text at the separators that no name has, since the parts recur more than texts do.

        Each part comes with whether it is `parted`.
        """
        used = set("".join(spellings))
        signs = "".join(sign for sign in BREAKS + "/" if sign not in used)
        split, is_list = re.compile(f"[\0{re.escape(signs)}]").split, self.kind == "names"
        return lambda text: zip(parts := split(text), repeat(is_list and len(parts) > 1))

    def _spellings(self, codebook: Codebook) -> dict[str, int]:
        """Weakest first. An alias outranks a label, so that a person can move any spelling."""

        def meant(number: int | None) -> int:
            return UNLISTED if number is None or number in rest else number

        rest = codebook.with_role("other")
        named = [code for code in codebook if code.number in self.numbers]
        heirs = {label: codebook.heir(number) for label, number in self.former.items()}
        kept = {None, *(code.number for code in named)}
        return {
            **dict.fromkeys(self.others, UNLISTED),
            **_shortened(named),
            **{form: meant(codebook.heir(number)) for form, number in self.learned.items()},
            **{label: meant(heir) for label, heir in heirs.items() if heir in kept},
            **{code.label: code.number for code in named},
            **{alias: meant(code.number) for code in codebook for alias in code.aliases},
        }


def fewest(people: int) -> float:
    """How many must give a name that earns a code: 4 of 1,000, and 9 of 10,000."""
    return max(FEWEST, people ** (1 / 3) / 2.5)


def label_of(name: str) -> str:
    return name[0].upper() + name[1:] if name.islower() else name


def _shortened(codes: Sequence[Code]) -> dict[str, int]:
    """Labels without their remarks in brackets, where that leaves them different."""
    short = [(code.label.partition(" (")[0], code.number) for code in codes]
    uses = Counter(name_key(label) for label, _ in short)
    return {label: number for label, number in short if uses[name_key(label)] == 1}
