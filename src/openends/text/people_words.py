"""What simplemma's dictionaries and Faker's lists of names say about a word.

Both take long to load, and a report is written after every edit. So each language is boiled down
once to a sorted array in the user's cache, which holds nothing of any survey.
"""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntFlag
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from openends.files import atomic
from openends.text.models import cache_folder

ANYWHERE = "all"
"""As a language: the names of every country, and no dictionary."""
VERSION = 1


class Trait(IntFlag):
    ORDINARY = 1
    CAPITALISED = 2
    """The dictionary has it with a capital: a proper noun or, in German, any noun."""
    GIVEN = 4
    FAMILY = 8
    SYLLABLE = 16
    """Part of a Chinese or Korean given name."""
    LISTED = ORDINARY | CAPITALISED


@lru_cache(maxsize=2**16)
def traits(word: str, *languages: str) -> Trait:
    """Of a word in lower case, in any of the languages. People type names without accents."""
    found = 0
    for entries in map(_entries, languages):
        for key in map(_key, {word, _bare(word)}):
            first, last = entries.searchsorted([key, key + 256])
            for entry in entries[first:last].tolist():
                found |= entry & 255
    return Trait(found)


def has_dictionary(language: str) -> bool:
    return bool(traits("", language))


def is_ordinary(word: str, languages: Sequence[str]) -> bool:
    """Whether a dictionary has the word as no proper noun. German has capitals for all nouns."""
    return bool(traits(word, *languages) & (Trait.LISTED if "de" in languages else Trait.ORDINARY))


def _key(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) << 8


def _bare(word: str) -> str:
    if word.isascii():
        return word
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", plain)


@cache
def _entries(language: str) -> NDArray[np.int64]:
    """Each is a word's checksum, and then a byte of traits."""
    specs = map(importlib.util.find_spec, ("simplemma", "faker"))
    installed = [Path(spec.origin).stat().st_mtime for spec in specs if spec and spec.origin]
    name = f"{language}-{_key(repr([VERSION, installed])):x}.npy"
    path = cache_folder("words", name) / name
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path, mmap_mode="r"))
    words = (_key(word) | trait for some in (_names, _dictionary) for word, trait in some(language))
    entries = np.unique(np.fromiter(words, np.int64))
    with suppress(OSError), atomic(path) as draft, draft.open("wb") as file:
        np.save(file, entries)
    return entries


def _dictionary(language: str) -> Iterator[tuple[str, int]]:
    from simplemma.strategies import DefaultDictionaryFactory

    kinds = int(Trait.ORDINARY), int(Trait.CAPITALISED)
    with suppress(ValueError):  # It has none for the language.
        for word, lemma in DefaultDictionaryFactory().get_dictionary(language).items():
            yield word.lower(), kinds[lemma.istitle()]
        yield "", Trait.ORDINARY


def _names(language: str) -> Iterator[tuple[str, int]]:
    from faker.providers import person

    for locale in (module.name for module in pkgutil.iter_modules(person.__path__)):
        if language == ANYWHERE or locale.startswith(f"{language}_"):
            lists = importlib.import_module(f"{person.__name__}.{locale}").Provider
            with suppress(TypeError):  # One locale works its lists out for each instance.
                for trait, names in (
                    (Trait.GIVEN, lists.first_names),
                    (Trait.FAMILY, lists.last_names),
                ):
                    yield from ((_bare(name.lower()), trait) for name in names if name)
                if language in ("zh", "ko"):
                    yield from ((part, Trait.SYLLABLE) for part in "".join(lists.first_names))
