"""Which languages a survey is in, and so which encoder it needs."""

import re
import string
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from heapq import nsmallest

from openends.text.non_answers import non_answer
from openends.text.vocabulary import HAN, KANA, function_words, word_lists, words

SAMPLE = 2000  # Distinct answers looked at.
LENGTH = 300  # Characters of each.
MINORITY = 0.02  # A language counts from this share of the answers.
IDENTIFIED = 500  # Answers read by the statistical identifier.
GROUP = 30
ALONE, TOGETHER = 25, 15  # The log odds against English that one answer, or a group, must reach.
UNKNOWN = "und"  # The ISO code for a language that was not determined.

_SCRIPTS = {
    "ja": re.compile(f"[{KANA}]"),
    "zh": re.compile(f"[{HAN}]"),
    "ko": re.compile("[\uac00-\ud7a3]"),
}
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff]")


def choose_encoder(texts: Iterable[str]) -> str:
    """The name "english" for English answers; "multilingual" for other languages and for mixes."""
    return "english" if languages_of(texts) == ("en",) else "multilingual"


def function_words_of(texts: Iterable[str]) -> frozenset[str]:
    """The function words of the texts' languages: "die" is one in German, but not in English."""
    return function_words(*languages_of(texts))


def languages_of(texts: Iterable[str]) -> tuple[str, ...]:
    """The ISO 639-1 codes of the answers' languages, the most frequent first. Order is ignored.

    Scripts and function words settle most surveys at once. Where too many answers have neither,
    as in lists of single words, a statistical identifier reads those.
    """
    distinct = {text[:LENGTH] for text in texts}
    sample = nsmallest(SAMPLE, distinct, key=lambda text: (_checksum(text), text))
    sample = [text for text in sample if any(map(str.isalpha, text)) and not non_answer(text)]
    votes: Counter[str] = Counter()
    unsettled = []
    for text in sample:
        if language := _evident_language(text):
            votes[language] += 1
        else:
            unsettled.append(text)
    least = max(MINORITY * len(sample), 1)
    sentences = [text for text in unsettled if len(words(text)) >= 6]
    if all(count < least for language, count in votes.items() if language != "en"):
        if len(unsettled) > len(sample) / 2:
            votes += _identified(unsettled)
        elif len(sentences) >= 2 * least:
            votes += _identified(sentences)
    # A foreign minority counts even when it is spread over several languages.
    ranked = sorted(votes, key=lambda language: (-votes[language], language))
    found = [language for language in ranked if votes[language] >= least]
    if set(found) <= {"en"} and votes.total() - votes["en"] >= least:
        found.append(next(language for language in ranked if language != "en"))
    return tuple(found) or ("en",)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@lru_cache(SAMPLE)
def _evident_language(text: str) -> str | None:
    """The language that a text's script or function words show, if they do."""
    found = words(text)
    hits = Counter(language for word in set(found) for language in _owners().get(word, ()))
    english = hits.pop("en", 0)
    # Words that English has too, such as "die" and "a", count only beside one that it has not.
    telling = function_words().intersection(found) - function_words("en")
    telling -= set(string.ascii_lowercase)
    candidates = {language for word in telling for language in _owners()[word]}
    best = min(candidates, key=lambda language: (-hits[language], language), default=UNKNOWN)
    if not text.isascii():
        foreign = len(_NOT_LATIN.findall(text))
        if foreign > sum(map(str.isalpha, text)) / 3 and not english:
            return next((code for code, script in _SCRIPTS.items() if script.search(text)), best)
    if hits[best] > english and (hits[best] >= 2 or not "".join(found).isascii()):
        return best
    return "en" if english and english >= max(hits.values(), default=0) else None


@cache
def _owners() -> dict[str, list[str]]:
    """The languages that each function word belongs to."""
    owners = defaultdict(list)
    for language in word_lists("function_words")["words"]:
        for word in function_words(language):
            owners[word].append(language)
    return owners


def _identified(texts: list[str]) -> Counter[str]:
    """Votes for the languages of texts that have no function words.

    A word or two seldom prove a language, so texts that do not are read again, in groups.
    """
    votes: Counter[str] = Counter()
    doubtful = []
    for text in texts[:: -(-len(texts) // IDENTIFIED)]:
        if (language := _identify(text, ALONE)) == "en":
            doubtful.append(text)
        else:
            votes[language] += 1
    doubtful.sort(key=str.isascii)
    groups = -(-len(doubtful) // GROUP)
    for group in range(groups):
        members = doubtful[len(doubtful) * group // groups : len(doubtful) * (group + 1) // groups]
        votes[_identify(" ".join(members), TOGETHER)] += len(members)
    scale = len(texts) / votes.total()
    return Counter({language: round(count * scale) for language, count in votes.items()})


def _identify(text: str, margin: float) -> str:
    """A text's language: English, unless another is more likely by `margin`, in log odds."""
    import py3langid

    scores = dict(py3langid.rank(" ".join(words(text))))
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores["en"] > margin and best != "zxx" else "en"
