"""From a question's answers to its names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from openends.coding.codebook import Code, Codebook
from openends.coding.scoring.names.gathering import Worded, gather, sampled
from openends.coding.scoring.names.kinds import is_prose, kind_of, shape_of
from openends.coding.scoring.names.listing import UNLISTED
from openends.coding.scoring.names.matcher import FEWEST, Names, fewest, label_of
from openends.coding.scoring.names.sifting import Sifted, sift
from openends.coding.scoring.names.strays import MOSTLY, spacing, strays
from openends.coding.scoring.names.writing import fold, key_of, name_key
from openends.text import languages_of
from openends.text.people_words import has_dictionary, is_ordinary

MOST_NAMES = 1000
OWN_ITEM = 0.25  # Among phrases, the share of a name's mentions that stand between separators.


def fit_names(
    texts: Sequence[str],
    counts: Iterable[int],
    *,
    kind: str = "auto",
    codebook: Codebook | None = None,
    n_codes: int | None = None,
    question: str | None = None,
) -> tuple[Names | None, Codebook]:
    """The names, or None for a question that has themes alone, and the codebook so far.

    That is the given one or, if it has no codes, the common names.
    `counts` says how many people wrote each text.
    """
    given = Codebook() if codebook is None else codebook
    said = [] if kind == "themes" else sampled(texts, counts)
    if kind == "themes" or (kind == "auto" and is_prose(said)):
        return None, given
    gathered = gather(said)
    answers, sifted = gathered.answers, sift(gathered)
    spaces = spacing(answers)
    if spaced := kind != "mixed" and spaces > MOSTLY:
        sifted = sift(gathered, strays=strays(sifted, answers))
    if kind == "auto":
        kind = _seen(answers, sifted, given, question, n_codes is not None)
    if kind == "themes":
        return None, given
    if kind == "mixed":
        sifted = sift(gathered, phrases=True)
    elif not spaced and (more := strays(sifted, answers)):
        sifted = sift(gathered, strays=more)
    common = _common(answers, sifted, kind)
    if not codebook:
        most = MOST_NAMES if n_codes is None else n_codes if kind == "names" else n_codes // 2
        given = replace(given, codes=tuple(_codes(common[:most], sifted, given.next_number)))
    written = (
        c for c in given if name_key(c.label) in sifted.names and not (c.description or c.examples)
    )
    numbers = [code.number for code in written] if codebook else given.numbers
    names = Names(kind, numbers, fillers=sifted.fillers).revised(given)
    names = _with_others(names, given, sifted)
    if kind == "mixed":
        return replace(names, coined=_coined(answers)), given
    return replace(names, spaced=spaces > 0.01), given


def _seen(
    answers: Sequence[Worded], sifted: Sifted, given: Codebook, question: str | None, counted: bool
) -> str:
    """The kind of question. A given codebook lists names only if people write its labels."""
    if not answers:
        return "themes"
    if not len(given):
        kind = kind_of(shape_of(answers, sifted.lexicon()), question, sure=counted)
        return kind if kind == "themes" or _common(answers, sifted, kind) else "themes"
    listed = Names("names", fillers=sifted.fillers).revised(given).lexicon(given)
    own = shape_of(answers, listed)
    if own.whole >= 0.85 and (own.listing >= 0.3 or kind_of(own, question) == "names"):
        return "names"
    if own.whole >= 0.5 and own.proper >= 0.4 and own.rare >= 0.3:
        return "names"
    written = {hit.name for text, _, words in answers for hit in listed.hits(text, words)}
    if len(written) < len(given.with_role("theme")) / 2 and own.whole < 0.5:
        return "themes"
    return kind_of(shape_of(answers, sifted.lexicon()), question, sure=True)


def _common(answers: Sequence[Worded], sifted: Sifted, kind: str) -> list[str]:
    """The keys of the names that earn a code, the commonest first."""
    lexicon, keys, mentions = sifted.lexicon(), list(sifted.names), Counter[str]()
    for text, people, words in answers:
        mentions.update({keys[hit.name]: people for hit in lexicon.hits(text, words)})
    least = fewest(sum(answer.people for answer in answers))

    def stands(key: str) -> bool:
        return sifted.names[key].people >= max(FEWEST, OWN_ITEM * mentions[key])

    kept = (key for key in mentions if mentions[key] >= least and (kind == "names" or stands(key)))
    kept = (key for key in kept if Code(0, sifted.names[key].text).role != "other")
    return sorted(kept, key=lambda key: (-mentions[key], key))


def _coined(answers: Sequence[Worded]) -> frozenset[str]:
    known = *languages_of([answer.text for answer in answers[:300]])[:2], "en"
    uses = Counter(text[w.start : w.end].lower() for text, _, words in answers for w in words)
    common = (word for word in uses if uses[word] > 1 and has_dictionary(known[0]))
    return frozenset(fold(word) for word in common if len(word) < 3 or not is_ordinary(word, known))


def _codes(keys: list[str], sifted: Sifted, first: int) -> Iterable[Code]:
    for number, key in enumerate(keys, first):
        item = sifted.names[key]
        aliases = tuple(alias for alias, name in sifted.aliases.items() if name == key)
        yield Code(number, label_of(item.text), quote=item.text, aliases=aliases, role="theme")


def _with_others(names: Names, codebook: Codebook, sifted: Sifted) -> Names:
    """With the names that people gave, and that are none of the codes.

    "Apple Basic" is one, where people also say just "Basic". If they do not, it is that code's.
    """
    lexicon, others, longer = names.lexicon(codebook), [], {}
    bare = Counter[int]()
    for key, number in lexicon.names.items():
        bare[number] += sifted.names[key].people if key in sifted.names else 0
    for item in (item for key, item in sifted.names.items() if key not in lexicon.names):
        if not (hits := lexicon.hits(item.text, item.words)):
            others.append(item.text)
            continue
        first, last, number = hits[0]
        if key_of(item.words[first:last]) not in lexicon.names:  # It would pass for a slip.
            others += [item.text] * bool(bare[number])
        elif not lexicon.hits(item.text, item.words, parted=names.kind == "names"):
            if bare[number] < 0.1 * item.people and number != UNLISTED:
                longer[item.text] = number
            else:
                others.append(item.text)
    return replace(names, others=tuple(others), former=longer | names.former)
