"""What a language model replied, checked against the schema, the codebook and the answers."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from openends.assist.requests import SHAPES, TONES, Request
from openends.coding.codebook import Code, Codebook, label_key
from openends.text.masking import mask

Entry = dict[str, Any]

LARGEST = 2_000_000  # Characters in a reply.
LABEL, SENTENCE, EXAMPLES = 80, 400, 8  # The longest label and sentence, and the most examples.
_CLAIM = re.compile(r"[\d%\"“”„«»「]|\[\w+\]|://")


class Unusable(ValueError):
    """A reply that was refused, cut off or not of the shape asked for."""


class Passage(NamedTuple):
    """A code that a language model gave, and the words that earned it."""

    code: int
    start: int
    end: int
    tone: int


def entries(request: Request, reply: str) -> list[Entry]:
    """The reply's entries that have the shape asked for. Talk around its JSON is passed over."""
    ((key, [shape]),) = SHAPES[request.task].items()
    starts = [found.start() for found in re.finditer(rf'{{\s*"{key}"\s*:', reply[:LARGEST])]
    try:
        found = json.JSONDecoder(strict=False).raw_decode(reply, starts[-1])[0][key]
    except (IndexError, ValueError, RecursionError) as error:
        raise Unusable("it is cut off, or holds no JSON of the kind asked for") from error
    fitting = [entry for entry in found if _fits(entry, shape)] if isinstance(found, list) else []
    if not fitting and (found != [] or request.task != "aliases"):
        raise Unusable("none of its entries has the fields asked for")
    return fitting


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(k), s) for k, s in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    return value in shape if isinstance(shape, tuple) else type(value) is shape


def verdicts(request: Request, said: list[Entry]) -> Iterator[tuple[str, list[Passage]]]:
    """Each answer as sent, with its codes. One wrong code or quote voids all of an answer's."""
    texts = {answer["id"]: answer["text"] for answer in request.data["answers"]}
    numbers = {code["code"] for code in request.data["codes"]}
    times = Counter(entry["id"] for entry in said)
    for entry in said:
        if (text := texts.get(entry["id"])) is None or times[entry["id"]] > 1:
            continue
        given = {one["code"]: one for one in reversed(entry["codes"])}
        spans = {number: find(one["quote"], text) for number, one in given.items()}
        passages = [Passage(n, *span, TONES[given[n]["tone"]]) for n, span in spans.items() if span]
        if len(passages) == len(given) and numbers >= set(given):
            yield text, sorted(passages, key=lambda passage: passage.start)


def find(quote: str, text: str) -> tuple[int, int] | None:
    """Whatever its letter case, spacing and punctuation."""
    pattern = r"[\W_]*".join(re.findall(r"[^\W_]+", quote)) or re.escape(quote.strip())
    found = re.search(pattern, text, re.IGNORECASE) if pattern else None
    return found.span() if found else None


def drafted(book: Codebook, said: list[Entry]) -> Codebook:
    """A code that takes over whole groups keeps the first one's number. Other groups retire."""
    themes = set(book.with_role("theme"))
    taken = {label_key(code.label) for code in book if code.number not in themes}
    named = {label_key(_line(entry["label"], LABEL)): entry for entry in said}
    said = [entry for key, entry in named.items() if key and key not in taken]
    uses = Counter(group for entry in said for group in set(entry["groups"]))
    codes, retired, number = [], {**book.retired, **dict.fromkeys(themes)}, book.next_number
    for entry in said:
        whole = sorted(group for group in themes & set(entry["groups"]) if uses[group] == 1)
        heir, number = (whole[0], number) if whole else (number, number + 1)
        retired |= dict.fromkeys(whole, heir)
        retired.pop(heir, None)
        quote, net = book.find(heir).quote if whole else "", _line(entry["net"], LABEL)
        codes.append(
            Code(heir, _line(entry["label"], LABEL), net, quote=quote, **_described(entry))
        )
    nets = Counter(code.net for code in codes)
    codes = [code if nets[code.net] > 1 else replace(code, net="") for code in codes]
    return Codebook((*codes, *(code for code in book if code.number not in themes)), retired)


def described(book: Codebook, said: list[Entry]) -> Codebook:
    """What a person wrote stays: their description, and their examples before the new ones."""
    for entry in _of_themes(book, said):
        code, new = book.find(entry["code"]), _described(entry)
        examples = tuple(dict.fromkeys([*code.examples, *new["examples"]]))
        description = code.description or new["description"]
        book = book.change(code.number, description=description, examples=examples)
    return book


def aliased(book: Codebook, said: list[Entry], spellings: Iterable[str]) -> Codebook:
    """An alias must be one of the spellings sent, and is given to one code only."""
    free = {label_key(spelling): spelling for spelling in spellings}
    for entry in _of_themes(book, said):
        new = [
            free.pop(key) for key in dict.fromkeys(map(label_key, entry["aliases"])) if key in free
        ]
        book = book.change(entry["code"], aliases=(*book.find(entry["code"]).aliases, *new))
    return book


def summaries(book: Codebook, said: list[Entry]) -> dict[int, str]:
    """Numbers come from the tables and quotes from the answers, so a summary has neither."""
    lines = {entry["code"]: _line(entry["summary"], SENTENCE) for entry in _of_themes(book, said)}
    return {
        number: line
        for number, line in lines.items()
        if line and not _CLAIM.search(line.replace(book.find(number).label, ""))
    }


def _of_themes(book: Codebook, said: list[Entry]) -> list[Entry]:
    themes = set(book.with_role("theme"))
    return [entry for entry in said if entry["code"] in themes]


def _described(entry: Entry) -> dict[str, Any]:
    examples = dict.fromkeys(filter(None, (_line(text, SENTENCE) for text in entry["examples"])))
    return {
        "description": _line(entry["description"], SENTENCE),
        "examples": tuple(examples)[:EXAMPLES],
    }


def _line(text: str, longest: int) -> str:
    """One masked line of printable text, or none if it rambles."""
    line = " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())
    return mask(line) if len(line) <= longest else ""
