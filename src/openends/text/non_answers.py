"""Answers that say nothing."""

import re


def non_answer(text: str) -> str | None:
    plain = re.sub(r"[\W_]+", "", text.casefold())
    if not plain or plain in {"na", "nocomment"}:
        return "blank"
    if plain in {"idk", "dontknow", "idontknow", "notsure", "dk", "noidea"}:
        return "dont_know"
    return "nothing" if plain in {"no", "none", "nothing", "nope"} else None
