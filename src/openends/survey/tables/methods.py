"""A paragraph on how a question was coded, for a paper or a report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from openends import __version__

if TYPE_CHECKING:
    from openends.survey.study import Study
    from openends.survey.tables.agreement import Agreement

SOURCES = {
    "discovered": "was drafted by overlapping clustering of the answers",
    "codebook": "was supplied by the researchers",
    "examples": "was taken from answers that the researchers had coded",
}


def methods(study: Study, question: str | None = None, agreement: Agreement | None = None) -> str:
    """Say what the study records: software, model, settings, checking and, if given, agreement."""
    responses, accuracy = study.responses(question), study.accuracy(question)
    info, answered = responses.question, int(responses.answering.sum())
    given, checked = (study.answers(question, limit=0, confirmed=c).count for c in (None, True))
    waves = f" in {len(responses.waves)} waves" if len(responses.waves) > 1 else ""
    nets = f" in {_count(len(responses.nets), 'net')}" if responses.nets else ""
    chosen = [f"{name} = {value}" for name, value in info.options.items() if name != "encoder"]
    settings = f"the settings {', '.join(chosen)}" if chosen else "its default settings"
    sentences = [
        f"Of {_count(len(responses), 'respondent')}{waves}, {answered:,} answered “{info.text}”.",
        f"Their answers were coded with openends {__version__}, using the text model {info.model} "
        f"and {settings}.",
        f"The codebook {SOURCES[info.source]}, and in its final form has "
        f"{_count(len(responses.codebook), 'code')}{nets}.",
        "An answer could receive several codes, or none.",
        f"A person checked the codes of {_count(checked, 'answer')} ({checked / given:.1%}), "
        "and those decisions took the place of the software's."
        if checked
        else "No answer's codes were checked by a person in the software.",
    ]
    if accuracy.estimate is not None:
        sentences.append(
            f"In a random sample of {_count(accuracy.checked, 'answer')}, reviewed with the "
            f"suggestions in view, the codes of {accuracy.estimate:.0%} were kept unchanged "
            f"(95% interval {accuracy.low:.0%} to {accuracy.high:.0%})."
        )
    if agreement is not None:
        sentences.append(_agreement(agreement))
    if responses.weighted:
        sentences.append("Percentages are weighted, and tests use Kish's effective sample size.")
    return " ".join(sentences)


def _agreement(result: Agreement) -> str:
    from openends.survey.tables.agreement import MACHINE

    people = sum(coder != MACHINE for coder in result.coders)
    coders = _count(people, "coder") + " and the software" * (MACHINE in result.coders)
    opening = (
        f"A random sample of {_count(result.count, 'answer')} was coded independently by {coders}"
    )
    alphas = [code.alpha for code in result.codes if code.alpha is not None]
    if not alphas:
        return f"{opening}; no code varied enough to measure agreement."
    kappa = "" if result.mean.kappa is None else f", and Cohen's kappa {result.mean.kappa:.2f}"
    return (
        f"{opening}. Over {_count(len(alphas), 'code')}, Krippendorff's alpha averaged "
        f"{result.mean.alpha:.2f} (from {min(alphas):.2f} to {max(alphas):.2f}){kappa}."
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
