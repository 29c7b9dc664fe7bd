"""From a round's checked replies to one lesson for the pupil."""

from __future__ import annotations

from collections import defaultdict

from openends.assist import replies, trust
from openends.assist.pupil import Pupil, Standing
from openends.assist.replies import Entry, Passage
from openends.assist.requests import Request
from openends.text import plain
from openends.text.masking import Masked, mask_all

_FRAMING = {"draft": (replies.drafted, "drafted"), "describe": (replies.described, "described")}


class Distrusted(ValueError):
    """A language model's work failed a check, and nothing was learned from it."""


def take(
    pupil: Pupil, model: str, requests: list[Request], said: list[list[Entry]], tried: set[int]
) -> str:
    """Give the pupil a round's replies if they pass their check, and say what was done."""
    now, task = pupil.standing(), requests[0].task
    book, entries = now.codebook, [entry for some in said for entry in some]
    if task == "code":
        if not (verdicts := _by_row(now, requests, said, tried)):
            return f"{model} gave no verdict that its answer bears out"
        codes = {row: {one.code for one in passages} for row, passages in verdicts.items()}
        _unless(trust.against_verdicts(now, codes))
        deed = f"coded {len(set(now.voices[list(verdicts)])):,} answers"
        pupil.take_verdicts(verdicts, model, deed)
    elif task == "summarise":
        summaries = replies.summaries(book, entries)
        pupil.take_summaries(summaries, model, deed := f"summarised {len(summaries)} codes")
    elif task == "aliases":
        sent = (spelling for one in requests for spelling in one.data["spellings"])
        new = replies.aliased(book, entries, sent)
        added = sum(len(a.aliases) - len(b.aliases) for a, b in zip(new, book, strict=True))
        pupil.take_frame(new, model, deed := f"proposed {added} aliases")
    else:
        _unless(trust.against_frame(now, entries))
        make, verb = _FRAMING[task]
        new = make(book, entries)
        pupil.take_frame(new, model, deed := f"{verb} {len(new.with_role('theme'))} codes")
    return f"{model} {deed}"


def _unless(objection: str | None) -> None:
    if objection:
        raise Distrusted(objection)


def _by_row(
    now: Standing, requests: list[Request], said: list[list[Entry]], tried: set[int]
) -> dict[int, list[Passage]]:
    """From answers as they were sent to every row that has them, with the spans in its own text."""
    rows, masked = defaultdict(list), list(map(plain, mask_all(now.corpus.texts)))
    for row, place in enumerate(now.corpus.rows.tolist()):
        rows[masked[place]].append(row)
    sent = [answer["text"] for request in requests for answer in request.data["answers"]]
    tried.update(now.voices[row] for text in sent for row in rows[plain(text)])
    found = [one for pair in zip(requests, said, strict=True) for one in replies.verdicts(*pair)]
    if 2 * len(found) < len(sent) >= trust.FEWEST:
        raise Distrusted(
            f"only {len(found)} of its {len(sent)} verdicts have true codes and quotes"
        )
    return {
        row: [_placed(passage, text, now.text(row)) for passage in passages]
        for text, passages in found
        for row in rows[plain(text)]
    }


def _placed(passage: Passage, sent: str, original: str) -> Passage:
    masked = Masked(original)
    span = replies.find(sent[passage.start : passage.end], masked.text) or (0, len(masked.text))
    start, end = masked.original(*span)
    return passage._replace(start=start, end=end)
