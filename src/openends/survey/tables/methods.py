"""A paragraph on how a question was coded, for a paper or a report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from openends import __version__
from openends.survey.store.records import BLANK
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.agreement import MACHINE, Agreement
from openends.survey.tables.checks import ENOUGH, Checks
from openends.survey.tables.likeness import judged_by_model
from openends.survey.tables.records import Table
from openends.survey.tables.significance import persons
from openends.survey.tables.trust import accuracy
from openends.wording import plural

AND = " & "
"""Between the names of coders who agreed on a verdict."""
DRAFT = "Without a random check, the shares are an unchecked draft."
WEIGHTED = "Percentages are weighted, and tests use Kish's effective sample size."
ORIGINS = {
    "discovered": "was drafted by overlapping clustering of the answers",
    "codebook": "was supplied by the researchers",
    "examples": "was taken from answers that the researchers had coded",
}
KINDS = {
    "themes": "by their meaning, using the text model {model}",
    "names": "by the names written in them, with the spellings of one name joined",
    "mixed": "by the names written in them and otherwise by their meaning, using the text model "
    "{model}",
}


def methods(
    snapshot: Snapshot, question: str | None = None, agreement: Agreement | None = None
) -> str:
    """Say what the study records. `agreement` takes the place of a double coding that it holds."""
    sheet, responses = snapshot.find(question), snapshot.responses(question)
    doubled = record_of(agreement) if agreement else sheet.question.agreement
    sentences = [
        *_coding(sheet, len(responses), int(responses.answering.sum())),
        *_verdicts(sheet),
        *(_double_coding(doubled) if doubled else ()),
        *_checks(sheet, len(Checks.of(sheet, responses).rows)),
        *_waves(sheet),
    ]
    return " ".join(sentences + [WEIGHTED] * responses.weighted)


def methods_of_set(sheet: Sheet, total: Table, study: Sheet | None) -> str:
    """For a partitioned set with this `total`, which a `study`'s coder may have coded."""
    sentences = [*_coding(sheet, total.bases[0].respondents, total.bases[0].count), DRAFT]
    sentences += [WEIGHTED] * total.weighted
    if study:
        size = plural(sum(wave.rows for wave in study.state.waves), "respondent")
        sentences.append(
            f"The coder came from a study of {size}, whose verdicts hold for identical answers "
            "here. The rest of this paragraph is about that study."
        )
    return " ".join([*sentences, *_verdicts(study or sheet)])


def _coding(sheet: Sheet, respondents: int, answered: int) -> list[str]:
    info, book, waves = sheet.info, sheet.codebook, len(sheet.batches)
    in_waves = f" in {waves} waves" if waves > 1 else ""
    in_nets = f" in {plural(len(book.nets), 'net')}" if book.nets else ""
    chosen = [f"{name} = {value}" for name, value in info.options.items() if name != "encoder"]
    settings = f"the settings {', '.join(chosen)}" if chosen else "its default settings"
    is_list = (info.kind, info.source) == ("names", "discovered")
    origin = "was drafted from the commonest names" if is_list else ORIGINS[info.source]
    return [
        f"Of {plural(respondents, 'respondent')}{in_waves}, {answered:,} answered “{info.text}”.",
        f"Their answers were coded with openends {__version__} and {settings}, "
        f"{KINDS[info.kind].format(model=info.model)}.",
        f"The codebook {origin}, and in its final form has {plural(len(book), 'code')}{in_nets}.",
        "An answer could receive several codes, or none.",
    ]


def record_of(result: Agreement) -> dict[str, Any]:
    """What the paragraph needs of a double coding, as plain values that a study can keep."""
    return {
        "people": sum(coder != MACHINE for coder in result.coders),
        "machine": MACHINE in result.coders,
        "count": result.count,
        "alphas": [code.alpha for code in result.codes if code.alpha is not None],
        "kappa": result.mean.kappa,
    }


def _verdicts(sheet: Sheet) -> Iterator[str]:
    counts = sheet.answers.counts * (sheet.coding.status != BLANK)

    def share(answers: np.ndarray) -> str:
        some = int(counts[answers].sum())
        return f"{plural(some, 'answer')} ({some / max(counts.sum(), 1):.1%})"

    if ruled := sum(bool(code.always or code.never) for code in sheet.codebook):
        yield f"Rules on words and phrases always gave or barred {plural(ruled, 'code')}."
    if done := " ".join(line for _, line in sorted(sheet.frame.assisted.items())):
        yield done
    if (by_model := judged_by_model(sheet)).any():
        names = ", ".join(sorted(set(sheet.authors("model")[by_model])))
        yield (
            f"A language model ({names}) coded {share(by_model)}, from which the software learned; "
            "those codes are model-labelled, and are not counted as a person's check."
        )
    if not sheet.confirmed.any():
        yield "No answer's codes were checked by a person in the software."
        return
    named = set(sheet.authors("person")[sheet.confirmed]) - {""}
    people = len({name for names in named for name in names.split(AND)})
    yield (
        f"{'A person' if people < 2 else f'{people} people'} checked the codes of "
        f"{share(sheet.confirmed)}, and those decisions took the place of the software's."
    )


def _double_coding(record: Mapping[str, Any]) -> Iterator[str]:
    coders = plural(record["people"], "coder") + " and the software" * record["machine"]
    size, alphas = plural(record["count"], "answer"), record["alphas"]
    yield f"A random sample of {size} was coded independently by {coders}."
    if alphas:
        kappa = "" if record["kappa"] is None else f", and Cohen's kappa {record['kappa']:.2f}"
        yield (
            f"Over {plural(len(alphas), 'code')}, Krippendorff's alpha averaged "
            f"{np.mean(alphas):.2f} (from {min(alphas):.2f} to {max(alphas):.2f}){kappa}."
        )
    else:
        yield "No code varied enough to measure agreement."
    if settled := record.get("settled"):
        yield (
            f"One person then settled their {plural(settled, 'disagreement')}, "
            "and the result was taken into the study."
        )
    elif settled is not None:
        yield "Their codes were taken into the study."


def _checks(sheet: Sheet, checked: int) -> Iterator[str]:
    if (kept := accuracy(sheet)).estimate is not None:
        yield (
            f"In a random sample of {plural(kept.checked, 'answer')}, reviewed with the "
            f"suggestions in view, the codes of {kept.estimate:.0%} were kept unchanged "
            f"(95% interval {kept.low:.0%} to {kept.high:.0%})."
        )
    if not checked:
        yield DRAFT
    elif not sheet.confirmed[sheet.coding.status != BLANK].all():
        yield (
            f"Coding error was measured on {plural(checked, 'random respondent')} by "
            "prediction-powered inference, and is included wherever a share has an interval."
        )
        if checked >= ENOUGH and sheet.frame.reliability:
            yield "At each recode, the cut-offs were set so that the counts follow those estimates."


def _waves(sheet: Sheet) -> Iterator[str]:
    if sum(sheet.asked) > 1 and all(batch.restated for batch in sheet.batches):
        yield (
            "All waves were coded with the final codebook and coder, and a change between waves "
            "is marked only if it does not rest on corrections that they have unevenly."
        )
    if persons(sheet) is not None:
        yield "Rows of several waves with the same ID were tested as one respondent's."
