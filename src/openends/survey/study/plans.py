"""A change that is shown before it is made, and then made exactly so or not at all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from openends.survey.store.records import Conflict, Preview
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.study.codebook_edits import net_named
from openends.survey.study.queries import Selection
from openends.survey.study.wording import clean, named


@dataclass(frozen=True)
class Plan:
    previews: list[Preview]
    """Each code that it makes or is about, with the answers that it would have."""
    moved: int
    """The answers whose codes would change."""
    skipped: str
    """In words, the answers that would be left out, and why."""
    revision: int
    question: int
    change: Change = field(repr=False)


def plan(
    snapshot: Snapshot, question: int, change: Change, limit: int, about: Sequence[int] = ()
) -> Plan:
    after = snapshot.after(change)
    old, new = snapshot.sheet(question), after.sheet(question)
    pages = (
        (number, Selection(after, question, {"code": number}).page(0, limit, "confidence"))
        for number in about or [code.number for code in change.codes]
    )
    previews = [Preview(new.codebook.find(number), page) for number, page in pages]
    moved = int(old.answers.counts[old.coding.differs(new.coding)].sum())
    return Plan(previews, moved, " ".join(change.notes), snapshot.revision, question, change)


def carry_out(
    snapshot: Snapshot, plan: Plan, labels: Sequence[str] | None = None, net: str | None = None
) -> Change:
    """What the coder has relearned meanwhile gives way. A person's work does not."""
    if snapshot.stepped > plan.revision:
        raise Conflict("The study has changed since this preview. Look at the new one first.")
    return relabelled(plan.change, plan.question, labels, net)


def relabelled(
    change: Change, question: int, labels: Sequence[str] | None, net: str | None = None
) -> Change:
    """The change with other labels, or another net, for the codes that it makes."""
    if change.state is None or not (labels or net is not None):
        return change
    old, numbers = change.state.codebook(question), [code.number for code in change.codes]
    if labels and len(labels) != len(numbers):
        raise ValueError(f"Give a label for each of the {len(numbers)} new codes.")
    given = dict(zip(numbers, map(clean, labels or ()), strict=False))
    nets = {} if net is None else dict.fromkeys(numbers, net_named(old, net))
    codes = (
        replace(c, label=given.get(c.number, c.label), net=nets.get(c.number, c.net)) for c in old
    )
    new = replace(old, codes=tuple(codes))
    return replace(
        change,
        summary=change.summary.removesuffix(named(old, numbers)) + named(new, numbers),
        state=change.state.with_codebook(question, new),
        codes=tuple(map(new.find, numbers)),
    )
