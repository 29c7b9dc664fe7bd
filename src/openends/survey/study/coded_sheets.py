"""Takes answers that a person coded in a spreadsheet as decisions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.coding.codebook import Codebook, label_key
from openends.errors import Fixable
from openends.formats.gathering import TEXT
from openends.survey.intake.coded import read_coded
from openends.survey.intake.questions import BOX_SEPARATOR, OpenQuestion
from openends.survey.store.answers import keys
from openends.survey.store.records import CODED, STATUSES, CodeName, Verdict
from openends.survey.store.sheet import Sheet
from openends.survey.store.state import Question
from openends.survey.store.verdicts import Verdicts
from openends.survey.study.deciding import decide_each
from openends.survey.study.queries import numbers
from openends.text.masking import mask_all
from openends.wording import quoted


class CodedLine(NamedTuple):
    text: str
    verdict: Verdict
    wave: int | None = None

    @property
    def codes(self) -> Sequence[CodeName]:
        return () if isinstance(self.verdict, str) else self.verdict


class Taken(NamedTuple):
    verdicts: tuple[Verdicts, ...]
    decided: int
    """Distinct answers."""
    notes: tuple[str, ...]


def with_labels(codebook: Codebook, lines: Sequence[CodedLine]) -> Codebook:
    """The codebook, with a code for each label of `lines` that it lacks."""
    known = set(map(label_key, codebook.labels))
    for label in dict.fromkeys(label for line in lines for label in line.codes):
        if label_key(str(label)) not in known:
            known.add(label_key(str(label)))
            codebook = codebook.add(str(label))
    return codebook


def read(
    path: str | PathLike[str],
    questions: Sequence[OpenQuestion],
    codebooks: Sequence[Codebook | None],
    columns: Sequence[str],
    notes: list[str],
) -> list[list[CodedLine]]:
    """The hand-coded answers to each question. A sheet need not cover them all."""
    found, problems = [], []
    for question, codebook in zip(questions, codebooks, strict=True):
        try:
            pairs = read_coded(path, question, codebook, ignore=columns)
        except ValueError as error:
            pairs = []
            problems.append((question.name, error))
        found.append([CodedLine(text, labels) for text, labels in pairs])
    if len(problems) == len(questions):
        raise problems[0][1]
    notes += [f"Took no hand-coded answers to {name!r}. {error}" for name, error in problems]
    return found


def allot(found: list[list[CodedLine]], questions: Sequence[Question]) -> list[list[CodedLine]]:
    """A sheet that names no question reads the same for all. Give it to those that it is about."""

    def matches(question: int) -> int:
        texts = pa.chunked_array([batch.answers.texts for batch in questions[question].batches])
        parts = [part for line in found[question] for part in line.text.split(BOX_SEPARATOR)]
        return sum(map(bool, locate(texts, parts)))

    allotted = list(found)
    for first, lines in enumerate(found):
        rivals = [i for i, other in enumerate(found) if other == lines]
        if not lines or len(rivals) == 1 or first != rivals[0]:
            continue
        counts = {i: matches(i) for i in rivals}
        best = max(counts.values())
        if not best and len({questions[i].frame for i in rivals}) > 1:
            raise Fixable(
                "None of the hand-coded answers is in the export, so it is not clear which "
                "question they are about. Name that question.",
                "columns",
            )
        for i in rivals:
            if 2 * counts[i] < best or (not best and i != first):
                allotted[i] = []
    return allotted


def locate(texts: pa.Array | pa.ChunkedArray, wanted: Sequence[str]) -> list[list[int]]:
    """For each wanted text, the positions of the same answer in `texts`, or of its original.

    A file that was handed over comes back masked.
    """
    found = _same(texts, wanted)
    if any("[" in text and not places for text, places in zip(wanted, found, strict=True)):
        masked = _same(pa.array(mask_all(texts.to_pylist()), TEXT), wanted)
        return [places or others for places, others in zip(found, masked, strict=True)]
    return found


def _same(texts: pa.Array | pa.ChunkedArray, wanted: Sequence[str]) -> list[list[int]]:
    known_as = keys(pa.array(wanted, TEXT))
    firsts = pc.index_in(keys(texts), known_as).fill_null(-1).to_numpy()
    places = defaultdict(list)
    for position in np.flatnonzero(firsts >= 0).tolist():
        places[int(firsts[position])].append(position)
    return [places[first] for first in pc.index_in(known_as, known_as).to_pylist()]


def take(
    sheet: Sheet,
    lines: Sequence[CodedLine],
    by: str | None = None,
    kept: NDArray[np.bool_] | None = None,
) -> Taken:
    """Decide the answers as the lines say, but for those that are `kept` as they are."""
    statuses = sheet.stand_ins.statuses(sheet.coding)

    def no_code(id: int) -> str:
        """An answer such as "don't know" stays what it is when a person gives it no code."""
        return "other" if statuses[id] == CODED else STATUSES[statuses[id]]

    def meaning(verdict: Verdict) -> frozenset[CodeName]:
        if isinstance(verdict, str):
            return frozenset([sheet.stand_ins.codes.get(verdict, verdict)])
        return frozenset(verdict)

    parts = {line.text: line.text.split(BOX_SEPARATOR) for line in lines}
    wanted = list(dict.fromkeys([*parts, *(part for some in parts.values() for part in some)]))
    places = dict(zip(wanted, locate(sheet.answers.texts, wanted), strict=True))
    votes: defaultdict[int, Counter[Verdict]] = defaultdict(Counter)
    unknown = 0
    for line in lines:
        verdict, matched = line.verdict, False
        if not isinstance(verdict, str):
            verdict = tuple(numbers(sheet.codebook, verdict))
        for wave in range(len(sheet.batches)) if line.wave is None else [line.wave]:
            for texts in ([line.text], parts[line.text]):
                boxes = [i for t in texts for i in places[t] if sheet.answers.waves[i] == wave]
                if len(boxes) == len(texts):
                    for id, own in _shared_out(sheet, boxes, verdict).items():
                        votes[id][own or no_code(id)] += 1
                    matched = True
                    break
        unknown += not matched
    verdicts = {id: ways.most_common(1)[0][0] for id, ways in votes.items()}
    disputed = [id for id, ways in votes.items() if len(set(map(meaning, ways))) > 1]
    differing = [
        id
        for id, verdict in verdicts.items()
        if sheet.confirmed[id]
        and meaning(verdict) != meaning(sheet.coding.codes_of(id) or no_code(id))
    ]
    verdicts = {id: v for id, v in verdicts.items() if kept is None or not kept[id]}
    findings = {
        "coded by hand in more than one way. Identical answers get identical codes, so the "
        "commonest way stands, or else the first": disputed,
        "already decided otherwise, and stay so. Load the sheet into the study to overrule that": [
            id for id in differing if id not in verdicts
        ],
        "decided otherwise before, and now follow the sheet": [
            i for i in differing if i in verdicts
        ],
    }
    name = sheet.question.name
    notes = [
        f"{len(ids):,} of the answers to {name!r} were {finding}: {_some(sheet, ids)}."
        for finding, ids in findings.items()
        if ids
    ]
    notes += [f"{unknown:,} of the coded lines matched no answer to {name!r}."] * bool(unknown)
    found = decide_each(sheet, verdicts, by=by).verdicts if verdicts else ()
    return Taken(found, len(verdicts), tuple(notes))


def _some(sheet: Sheet, ids: Sequence[int]) -> str:
    texts = sheet.answers.texts.take(ids[:3]).to_pylist()
    return ", ".join(quoted(text, 40) for text in texts) + ", …" * (len(ids) > 3)


def _shared_out(sheet: Sheet, boxes: list[int], verdict: Verdict) -> dict[int, Verdict]:
    """Each box keeps those of the respondent's codes that it has.

    The rarest answer takes the others, so that they spread to the fewest other respondents.
    """
    if len(set(boxes)) == 1 or isinstance(verdict, str):
        return dict.fromkeys(boxes, verdict)
    kept = {id: [code for code in sheet.coding.codes_of(id) if code in verdict] for id in boxes}
    rarest = min(boxes, key=lambda id: (sheet.answers.counts[id], len(kept[id])))
    kept[rarest] += [int(c) for c in verdict if not any(c in some for some in kept.values())]
    return {id: tuple(some) for id, some in kept.items() if some or sheet.coding.codes_of(id)}
