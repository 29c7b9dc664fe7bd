"""Codes and their permanent numbers."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from openends.coding import display
from openends.wording import plural

if TYPE_CHECKING:
    import pandas as pd

ROLES = ("theme", "other", "nothing", "dont_know")
_LISTS = ("keywords", "examples", "aliases", "always", "never")
_OTHER = re.compile(
    r"(all |any )?(\W*(others?|misc|miscellaneous|otr[oa]s?|outr[oa]s?|autres?|divers|sonstiges?"
    r"|anderes?|anders|overige?|altr[oi]|övrigt|an[nd]et|muu|inne|другое|прочее|其[他它]|その他|기타))+"
    r"( (mentions|comments|answers|responses|reasons))?(\W+(please )?specify)?\W*"
)


@dataclass(frozen=True)
class Code:
    """One theme. Its number never changes and is never given to another code."""

    number: int
    label: str
    net: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    quote: str = ""
    """What a respondent said at the centre of a discovered code."""
    examples: tuple[str, ...] = ()
    role: str = ""
    """One of `ROLES`. If none is given it is guessed from the label, once: renaming keeps it."""
    aliases: tuple[str, ...] = ()
    """Other ways to write a name."""
    always: tuple[str, ...] = ()
    """Words or phrases that earn the code."""
    never: tuple[str, ...] = ()
    """Words or phrases that bar it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "role", self.role or _guess_role(self.label))
        if self.role not in ROLES:
            raise ValueError(f"A code's role is one of {', '.join(ROLES)}, not {self.role!r}.")
        for name in _LISTS:
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))


def _guess_role(label: str) -> str:
    from openends.text import non_answer

    if means_other(label):
        return "other"
    return state if (state := non_answer(label)) in ("nothing", "dont_know") else "theme"


def label_key(label: str) -> str:
    """Labels that differ only in letter case or spacing name the same code."""
    return " ".join(label.casefold().split())


def means_other(label: str) -> bool:
    """Whether a label stands for what fits no code, as "Other" does and "Other banks" does not."""
    return bool(_OTHER.fullmatch(label_key(label)))


@dataclass(frozen=True)
class Codebook:
    """An ordered list of codes. Every edit returns a new codebook."""

    codes: tuple[Code, ...] = ()
    retired: Mapping[int, int | None] = field(default_factory=dict)
    """Numbers that are out of use, each with the code that it was merged into, if any."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", tuple(self.codes))
        numbers, labels = set(self.retired), set()
        for code in self.codes:
            key = label_key(code.label)
            if not key:
                raise ValueError(f"Code {code.number} has no label. Give it one.")
            if key in labels:
                raise ValueError(f"Two codes are called {code.label!r}. Rename one.")
            if code.number in numbers:
                raise ValueError(f"Code number {code.number} is taken. Use {self.next_number}.")
            numbers.add(code.number)
            labels.add(key)

    @classmethod
    def from_labels(cls, labels: Iterable[str]) -> Codebook:
        """Number the labels from 1."""
        return cls(tuple(Code(number, label) for number, label in enumerate(labels, 1)))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Codebook:
        """The inverse of `to_dict`."""
        return cls(tuple(Code(**code) for code in stored["codes"]), dict(stored["retired"]))

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {"codes": [asdict(code) for code in self], "retired": list(self.retired.items())}

    def to_frame(self) -> pd.DataFrame:
        """A row for each code, with its number as the index."""
        import pandas as pd

        names = [field.name for field in fields(Code)]
        return pd.DataFrame(map(asdict, self), columns=names).set_index("number")

    def _repr_html_(self) -> str:
        names = ("number", "label", "net", "description", "quote")
        shown = [n for n in names if any(getattr(code, n) != "" for code in self)]
        rows = ([getattr(code, name) for name in shown] for code in self)
        return display.table(map(str.title, shown), rows, plural(len(self), "code"))

    def __iter__(self) -> Iterator[Code]:
        return iter(self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: int) -> Code:
        return self.codes[position]

    @property
    def numbers(self) -> list[int]:
        return [code.number for code in self]

    @property
    def labels(self) -> list[str]:
        return [code.label for code in self]

    @property
    def nets(self) -> list[str]:
        """In the order of their first codes."""
        return list(dict.fromkeys(code.net for code in self if code.net))

    @property
    def next_number(self) -> int:
        return max([0, *self.numbers, *self.retired]) + 1

    def find(self, name: int | str) -> Code:
        """The code with this label, in any letter case, or else with this number."""
        key = label_key(str(name))
        named = [code for code in self if isinstance(name, str) and label_key(code.label) == key]
        for code in named or [code for code in self if str(code.number) == key]:
            return code
        known = ", ".join(f"{code.number} {code.label}" for code in self) or "none"
        raise ValueError(f"There is no code {name!r}. The codes are: {known}.")

    def with_role(self, role: str) -> list[int]:
        """The numbers of the codes in this role."""
        return [code.number for code in self if code.role == role]

    def heir(self, number: int, among: Container[object] = ()) -> int | None:
        """The code that now holds what `number` held: itself, a merger, or none.

        The line of heirs ends early at any of `among`.
        """
        if number in among or number not in self.retired:
            return number
        successor = self.retired[number]
        return None if successor is None else self.heir(successor, among)

    def add(self, label: str, **details: Any) -> Codebook:
        """Append a code with the next number."""
        return replace(self, codes=(*self.codes, Code(self.next_number, label, **details)))

    def change(self, name: int | str, **details: Any) -> Codebook:
        """Set any of a code's fields but its number."""
        old = self.find(name)
        new = replace(old, number=old.number, **details)
        return replace(self, codes=tuple(new if code is old else code for code in self))

    def delete(self, name: int | str) -> Codebook:
        """Remove a code and retire its number."""
        return self._retire([self.find(name).number], None)

    def merge(self, into: int | str, *others: int | str) -> Codebook:
        """Retire `others`; `into` becomes their heir, and takes their aliases and rules."""
        heir = self.find(into).number
        numbers = [number for name in others if (number := self.find(name).number) != heir]
        if not numbers:
            raise ValueError("A merge needs at least two different codes.")
        merged = list(map(self.find, [heir, *numbers]))
        lists = {
            name: dict.fromkeys(entry for code in merged for entry in getattr(code, name))
            for name in ("aliases", "always", "never")
        }
        return self.change(heir, **lists)._retire(numbers, heir)

    def _retire(self, numbers: list[int], heir: int | None) -> Codebook:
        kept = tuple(code for code in self if code.number not in numbers)
        return Codebook(kept, {**self.retired, **dict.fromkeys(numbers, heir)})
