"""Whether an answer may name a person, so that a report can quote another one.

No list holds every name, so the burden of proof is on each word: it passes if a dictionary or the
survey itself shows it to be an ordinary one. Many innocent answers fail, which only costs a quote.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property

from openends.text.language import languages_of
from openends.text.people_words import ANYWHERE, Trait, has_dictionary, traits
from openends.text.vocabulary import MARKS, UNSPACED, function_words

LENGTH = 600
"""The characters of each answer that the survey's vocabulary is taken from."""
FEWEST, SHARE = 3, 0.005
"""A word is the survey's own once so many of its answers, and such a share, use it."""
CAPITAL_NOUNS = {"de", "lb"}

_SYLLABIC = UNSPACED + "\uac00-\ud7a3"
_WORD = re.compile(rf"(?:[^\W\d_{_SYLLABIC}]|[{MARKS}])+")
_RUN = re.compile(f"[{_SYLLABIC}]{{2,}}")
_CONTRACTION = re.compile(r"\w+n['’]t\b|(?<=\w)['’]\w\w?\b", re.IGNORECASE)
_INTRODUCED = re.compile(
    r"(?<![\w'’])(?:mrs?|ms|mx|dr|prof|sir|herrn?|frau|mme|mlle|monsieur|madame|sra?|srta|dra|"
    r"señora?|doña|senhora?|signora?|dott|dhr|mevr|meneer|mevrouw|pani|"
    r"named|name is|name was|heiße|namens|m['’]appelle|llamo|chiamo)\.? +(\w+)",
    re.IGNORECASE,
)
_ADDRESSED = re.compile(
    "(.)(?:先生|女士|小姐|老[师師]|[医醫]生|大夫|护士|[经經]理|师傅|主任|教练|店长|阿姨|姐|哥)|"
    "[小老阿](.)|(.)..? ?(?:씨|님|선생)"
)
"""The group is a family name, if this is a way to address somebody."""
_ONLY_NAMES = re.compile(
    "[王李刘劉陈陳杨楊赵趙吴吳徐孙孫朱胡郭郑鄭梁邓鄧冯馮曹彭韩韓蔡潘袁蒋蔣魏吕姚崔廖闫阎薛尹郝龚邵]|"
    "[婷薇昊鑫涵梓彤曦琪轩軒浩俊娜娟玲莉楠晓曉怡萱妍媛璐瑶瑤琳婧倩颖穎芸茜瑾璇晗睿煜皓昕磊鹏鵬斌涛濤]|"
    "(?<!たく)(?<!皆)(?<!みな)(?<!客)(?:さん|様)|ちゃん(?!と)"
)
_COMMONEST = (
    "张張黄黃周马馬林何高罗羅谢謝宋唐许許曾萧肖田董余"
    "叶葉杜苏蘇程丁沈卢傅钟姜谭范汪陆金石戴贾韦夏邱侯邹熊孟秦江"
)
"""The other family names of most Chinese people. These are in ordinary words too."""


class Doubt(IntEnum):
    NONE = 0
    TERM = 1
    """It has a word that only the survey knows, such as a product's name."""
    PERSON = 2


class NameSpotter:
    """Reads answers in the light of a sample of their survey, and of its question and labels."""

    def __init__(self, sample: Sequence[str], wording: Iterable[str] = ()) -> None:
        self._sample = [text[:LENGTH] for text in sample]
        self._wording = set(_WORD.findall(" ".join(wording).lower()))
        self._languages = tuple(dict.fromkeys((*languages_of(self._sample[:300])[:3], "en")))
        self._fillers = function_words(*self._languages)
        self._capital_nouns = not CAPITAL_NOUNS.isdisjoint(self._languages)
        self._least = max(FEWEST, SHARE * len(sample))

    def doubt(self, text: str) -> Doubt:
        text, worst = unicodedata.normalize("NFKC", text), Doubt.NONE
        if any(word.lower() not in self._fillers for word in _INTRODUCED.findall(text)):
            return Doubt.PERSON
        if any(map(self._names_in_syllables, _RUN.findall(text))):
            return Doubt.PERSON
        for word, opens in _words(text):
            if (worst := max(worst, self._word_doubt(word, opens))) == Doubt.PERSON:
                break
        return worst

    def _word_doubt(self, typed: str, opens: bool) -> Doubt:
        word, capital = typed.lower(), typed.istitle() and not opens and not self._capital_nouns
        if len(word) < 2 or (word in self._fillers and not capital):
            return Doubt.NONE
        here, names = traits(word, *self._languages), traits(word, ANYWHERE)
        if not (word.isascii() or has_dictionary(self._languages[0])):
            here |= Trait.ORDINARY
        is_own = word in self._wording or self._uses[word] >= self._least
        is_noun = self._capital_nouns and Trait.CAPITALISED in here
        if Trait.ORDINARY not in here and not (is_noun and (word in self._wording or not names)):
            return Doubt.TERM if is_own and not names else Doubt.PERSON
        if word in self._wording:
            return Doubt.NONE
        suspect = Trait.GIVEN in here or (capital and bool(names))
        if not is_own:
            suspect |= capital or (typed.istitle() and bool(names))
            suspect |= Trait.GIVEN in names and Trait.CAPITALISED in here
        return Doubt.PERSON if suspect else Doubt.NONE

    def _names_in_syllables(self, run: str) -> bool:
        """Without spaces: a known name, or a family name before what could be a given one."""

        def has(part: str, trait: Trait) -> bool:
            return trait in traits(part, "zh", "ja", "ko")

        addressed = (part for parts in _ADDRESSED.findall(run) for part in parts if part)
        if _ONLY_NAMES.search(run) or any(has(part, Trait.FAMILY) for part in addressed):
            return True
        for start in range(len(run) - 1):
            pair = run[start : start + 2]
            is_rare = self._runs[pair] < self._least
            if has(pair, Trait.FAMILY) or (has(pair, Trait.GIVEN) and is_rare):
                return True
            whole = run[start : start + 3]  # Unlike a word, a name that recurs ends the same way.
            is_odd = is_rare or self._runs[whole] > 0.8 * self._runs[pair]
            if pair[0] in _COMMONEST and (is_rare or (is_odd and len(whole) == 3)):
                return True
            after = whole[1 : 2 + is_odd]
            if has(pair[0], Trait.FAMILY) and any(has(part, Trait.SYLLABLE) for part in after):
                return True
        return False

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(word for text in self._sample for word in set(_WORD.findall(text.lower())))

    @cached_property
    def _runs(self) -> Counter[str]:
        """How many answers have each two or three characters in a row."""
        return Counter(
            run
            for text in self._sample
            for run in {text[n : n + size] for n in range(len(text)) for size in (2, 3)}
        )


def _words(text: str) -> Iterator[tuple[str, bool]]:
    """Each word, and whether it opens a sentence."""
    for sentence in re.split(r"[.!?\n|]", _CONTRACTION.sub(" a ", text)):
        for place, word in enumerate(_WORD.findall(sentence)):
            yield word, place == 0
