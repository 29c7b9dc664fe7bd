"""`Study`: the one door to a survey's coding. It only passes calls on.

What is slow to import, and is not needed to open and edit a study, is imported on first use.
"""

from __future__ import annotations

import copy
import getpass
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import pandas as pd

from openends import progress
from openends.coding.codebook import Code, Codebook
from openends.survey import tables
from openends.survey.intake.matching import Match
from openends.survey.store import copies
from openends.survey.store.migration import open_store
from openends.survey.store.records import (
    Accuracy,
    Answer,
    CodeName,
    Conflict,
    Copies,
    Counts,
    Filter,
    HistoryStep,
    Order,
    Page,
    Preview,
    QuestionInfo,
    Seen,
    Verdict,
    WaveInfo,
)
from openends.survey.store.responses import Responses
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.store import Edit
from openends.survey.study import (
    batches,
    checking,
    codebook_edits,
    creation,
    deciding,
    edited_files,
    finishing,
    names,
    new_codes,
    plans,
    queries,
    quotes,
    recoding,
    rerunning,
    searching,
    splitting,
    views,
    waves,
)
from openends.survey.study.batches import Source
from openends.survey.study.creation import CodebookSource
from openends.survey.study.deciding import Codes, Ids
from openends.survey.study.models import Models, as_edited, rows_of
from openends.survey.study.plans import Plan
from openends.survey.study.queries import Selection
from openends.survey.tables import agreement, methods
from openends.survey.tables.agreement import Agreement
from openends.survey.tables.spellings import Spellings, spellings

if TYPE_CHECKING:
    from openends.assist import Assistant, Outcome, Outlay
    from openends.coding import Coder
    from openends.survey.study.assisting import StudyPupil
    from openends.survey.study.settling import Settled
    from openends.survey.summary import Curator

File = str | PathLike[str]
Names = str | Sequence[str] | None
IN_MEMORY = ":memory:"


class Study:
    """A survey's answers, codebooks, codes, decisions and history, kept in `study.db`.

    Name a question by its name, column or number from 1, or by None if there is only one. Name
    a code by its number or label. Threads and processes may share a study; it needs no closing.
    An edit is one transaction and one step to undo, and returns its sentence in the history.
    """

    person: str
    """Who the history and the decisions name. The default is the login name."""
    notes: Sequence[str] = ()
    """What the user should know about the last edit or file."""

    def __init__(self, path: File, encoder: Any = None, person: str | None = None) -> None:
        """Open a study by its folder or its file. An `encoder` of your own must be given again."""
        path = Path(path) if Path(path).is_file() else Path(path, rerunning.FILE)
        self._attach(path.parent, encoder, person)
        self._store = open_store(path.absolute())

    def _attach(self, folder: Path | None, encoder: Any, person: str | None) -> None:
        self.folder, self.person = folder, person or ""
        with suppress(OSError, KeyError, ImportError):
            self.person = person or getpass.getuser()
        self._models = Models(folder and folder.absolute(), encoder)
        self._pinned: Snapshot | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder or IN_MEMORY)!r})"

    # Making

    @classmethod
    def create(
        cls,
        export: Source,
        folder: File | None = None,
        *,
        columns: Sequence[str] = (),
        id: str | None = None,
        weight: str | None = None,
        codebook: CodebookSource | Mapping[str, CodebookSource] | None = None,
        coded: File | None = None,
        share: bool = False,
        wave: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        header: int | None = None,
        all_rows: bool = False,
        person: str | None = None,
        **settings: Any,
    ) -> Self:
        """Code an export's open questions, or those in `columns`, into `folder` or ":memory:".

        `settings` go to `Coder`. With `share`, all questions get one codebook. A study already in
        the folder is made anew only if nobody has worked on it; otherwise it is brought up to
        date, or the call is refused.
        """
        export, file = batches.read(export, encoding=encoding, sheet=sheet, header=header)
        arrival = waves.Arrival(export, file, wave, {}, id, weight, True, all_rows=all_rows)
        brief = creation.Brief.of(arrival, columns, settings, codebook, coded, share)
        if folder is None:
            folder = f"{Path(file).stem}-coded" if file else IN_MEMORY
        study = cls.__new__(cls)
        study._attach(
            None if folder == IN_MEMORY else Path(folder), settings.get("encoder"), person
        )
        place = study.folder and study.folder.absolute()
        study._store = rerunning.run(brief, arrival, place, study._models, study.person)
        study.notes = list(dict.fromkeys(brief.notes))
        return study

    def save(self, folder: File) -> Self:
        """Copy the study, with its history, into a new or empty folder, and return the copy."""
        with rerunning.new_folder(Path(folder).absolute()):
            self._store.database.copy(Path(folder, rerunning.FILE))
        return type(self)(folder, self._models.encoder, self.person)

    def add_wave(
        self,
        export: Source,
        name: str | None = None,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        id: str | None = None,
        weight: str | None = None,
        replace: bool = False,
        new_rows: bool = False,
        all_rows: bool = False,
        encoder: str | None = None,
        **layout: Any,
    ) -> str:
        """Code another export with the existing codebooks, and close the waves before it.

        `columns` maps questions to columns that have been renamed. With `replace` the export
        takes the last wave's place, and with `new_rows` the rows of earlier waves are left out.
        `layout` is the file's `encoding`, `sheet` and `header`.
        """
        export, file = batches.read(export, **layout)
        how = name, columns or {}, id, weight, replace, new_rows, all_rows, encoder
        arrival = waves.Arrival(export, file, *how)
        return self._commit(lambda now: waves.add(now, self._models, arrival), slow=True).summary

    def match_wave(
        self,
        export: Source,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        id: str | None = None,
        weight: str | None = None,
        **layout: Any,
    ) -> Match:
        """How `add_wave` would match an export's columns, and what it would have to ask."""
        arrival = waves.Arrival(*batches.read(export, **layout), None, columns or {}, id, weight)
        return waves.match(self.snapshot().state, arrival)

    def rename_wave(self, old: str, new: str) -> str:
        return self._commit(lambda now: waves.rename(now, old, new)).summary

    def close_wave(self, name: str) -> str:
        """Keep the wave's present figures as those first published, and stop checking it."""
        return self._commit(lambda now: waves.set_closed(now, name, True)).summary

    def reopen_wave(self, name: str) -> str:
        return self._commit(lambda now: waves.set_closed(now, name, False)).summary

    def set_weight(self, column: str | None, wave: str | None = None) -> str:
        """Weight all waves, or one, by a column or by none."""
        return self._commit(lambda now: waves.set_weight(now, column, wave)).summary

    # Looking

    def snapshot(self) -> Snapshot:
        """The study as it is now, as the plain data that tables and hand-over take."""
        return self._pinned or self._store.read()

    def frozen(self) -> Self:
        """The study as it is now, whatever changes later: for a report or an export."""
        pinned = copy.copy(self)
        pinned._pinned = self.snapshot()
        return pinned

    @property
    def revision(self) -> int:
        """Grows with every change, by any process."""
        return self._pinned.revision if self._pinned else self._store.revision()

    @property
    def title(self) -> str:
        return self.snapshot().title

    @property
    def questions(self) -> list[QuestionInfo]:
        return self.snapshot().questions

    def question(self, question: str | None = None) -> QuestionInfo:
        return self.snapshot().question(question)

    @property
    def waves(self) -> list[WaveInfo]:
        return self.snapshot().waves

    @property
    def columns(self) -> list[str]:
        return self.snapshot().columns

    @property
    def column_texts(self) -> dict[str, str]:
        """The exports' columns, each with its question's wording."""
        return self.snapshot().column_texts

    def table(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The rows of all waves, as typed. A column is empty in a wave that lacks it."""
        return self.snapshot().table(columns)

    def groups(self) -> dict[str, list[str]]:
        """The closed questions, each with its groups of respondents."""
        return queries.closed(self.snapshot())

    def ratings(self) -> list[str]:
        """The closed questions that `scores` can take."""
        return queries.ratings(self.snapshot())

    def codebook(self, question: str | None = None) -> Codebook:
        return self.snapshot().codebook(question)

    def proposals(self, question: str | None = None) -> list[Code]:
        """New themes among the answers that fit no code. They count only once accepted."""
        return self._sheet(question).proposals

    def responses(self, question: str | None = None, machine: bool = False) -> Responses:
        """The coding by respondent, as arrays. With `machine`, people's decisions are left out."""
        return self.snapshot().responses(question, machine)

    def counts(self, question: str | None = None, wave: str | None = None) -> Counts:
        return self.snapshot().counts(question, wave)

    def answers(
        self,
        question: str | None = None,
        offset: int = 0,
        limit: int = 50,
        order: Order = "count",
        **where: Unpack[Filter],
    ) -> Page:
        """A page of the distinct answers that meet the `Filter`."""
        sheet = (now := self.snapshot()).find(question)
        closeness = partial(self._models.closeness, sheet)
        return Selection(now, sheet.index, where, closeness).page(offset, limit, order)

    def select(self, question: str | None = None, **where: Unpack[Filter]) -> list[int]:
        """The ids of all answers that meet the `Filter`, for a bulk decision."""
        return self.answers(question, limit=0, **where).ids.tolist()

    def quotes(self, question: str | None, code: CodeName, n: int = 3) -> list[Answer]:
        """Varied answers that show what a code means."""
        return quotes.quotes(self._sheet(question), code, n)

    def copies(self, question: str | None = None, limit: int | None = None) -> list[Copies]:
        """Long answers that several respondents gave in nearly the same words."""
        return copies.listing(self._sheet(question), limit)

    def count_copies(self, question: str | None = None) -> tuple[int, int]:
        """How many groups of near copies there are, and how many respondents are in them."""
        return copies.tally(self._sheet(question))

    def coder(self, question: str | None = None) -> Coder:
        """The question's coder, with the present codes and rules, for answers from elsewhere."""
        sheet = self._sheet(question)
        return as_edited(self._models.coder(sheet.frame), sheet)

    # The codebook

    def change(
        self,
        question: str | None,
        code: CodeName,
        label: str | None = None,
        description: str | None = None,
        net: str | None = None,
        **more: Any,
    ) -> str:
        """Set any of these, or `role`, `examples`, `aliases`, `always` and `never`.

        `was` maps fields to what the person saw in them, so that a newer edit is not written over.
        """
        details = {"label": label, "description": description, "net": net, **more}
        if more.get("aliases") is not None:
            return self._work(recoding.change_names, question, code, details).summary
        return self._edit(partial(codebook_edits.change, **details), question, code)

    def rename(self, question: str | None, code: CodeName, label: str) -> str:
        return self.change(question, code, label=label)

    def describe(self, question: str | None, code: CodeName, description: str) -> str:
        return self.change(question, code, description=description)

    def set_net(self, question: str | None, codes: Codes, net: str) -> str:
        """Put codes in a net or, with "", in none."""
        return self._edit(codebook_edits.set_net, question, codes, net)

    def rename_net(self, question: str | None, old: str, new: str, merge: bool = True) -> str:
        """Without `merge`, the name of another net is refused."""
        return self._edit(codebook_edits.rename_net, question, old, new, merge)

    def move(
        self,
        question: str | None,
        code: CodeName,
        before: CodeName | None = None,
        net: str | None = None,
    ) -> str:
        """Put a code before another, or last, and perhaps in another net."""
        return self._edit(codebook_edits.move, question, code, before, net)

    def delete(self, question: str | None, *codes: CodeName) -> str:
        """Answers that had no other code become `other`."""
        return self._edit(codebook_edits.delete, question, codes)

    def merge(self, question: str | None, into: CodeName, *others: CodeName, **details: Any) -> str:
        """`into` takes exactly the union of the codes' answers. `details` are as for `change`."""
        return self._edit(partial(codebook_edits.merge, **details), question, into, others)

    def split(
        self,
        question: str | None,
        code: CodeName,
        parts: int = 2,
        labels: Sequence[str] | None = None,
    ) -> list[Code]:
        """Retire a code, and return the new ones that share out its answers, in every wave."""
        return list(self._work(splitting.split, question, code, parts, labels).codes)

    def add_code(
        self,
        question: str | None,
        label: str,
        description: str = "",
        examples: Sequence[str] = (),
        net: str = "",
    ) -> Code:
        """Add a code, which takes its answers in every wave, and return it."""
        code = Code(0, label, net, description, examples=tuple(examples))
        return self._work(new_codes.add_code, question, code).codes[0]

    def propose(self, question: str | None = None) -> str:
        """Look again for new themes; see `proposals`."""
        return self._work(new_codes.propose, question).summary

    def accept(self, question: str | None, proposal: CodeName) -> Code:
        """Add a proposal as a code, and return it."""
        return self._work(new_codes.accept, question, proposal).codes[0]

    def dismiss(self, question: str | None, proposal: CodeName) -> str:
        return self._edit(new_codes.dismiss, question, proposal)

    def set_codebook(self, question: str | None, codebook: Codebook | File) -> str:
        """Make the codebook as given. A code with the same number is the same code.

        With a file and no question, each question that the file names takes its codes from it.
        """
        if isinstance(codebook, Codebook):
            return self._work(recoding.set_codebook, question, codebook).summary
        load = partial(edited_files.load_codebook, models=self._models, path=Path(codebook))
        return self._work_on_some(load, question)

    def share(self, question: str, *others: str) -> str:
        """Recode `others` with this question's codebook, which from now on they all share."""
        return self._work(recoding.share, question, others).summary

    # Names

    def set_kind(self, question: str | None, kind: str) -> str:
        """Code a question as "themes", "names" or "mixed", or tell from the answers: "auto"."""
        return self._work(names.set_kind, question, kind).summary

    def spellings(self, question: str | None = None, wave: str | None = None) -> Spellings:
        """The spellings that each code took, and the rare names that have no code."""
        return spellings(self.snapshot(), question, wave)

    def move_spelling(
        self, question: str | None, spellings: str | Sequence[str], to: CodeName | None
    ) -> str:
        """Give spellings to another code or, with None, to Other. It holds in every wave."""
        return self._work(names.move_spelling, question, spellings, to).summary

    def add_name(self, question: str | None, name: str) -> Code:
        return self._work(names.add_name, question, name).codes[0]

    def code_back(self, question: str | None, closed: str | None) -> str:
        """Tabulate an Other box with the choices of its closed question. None parts them again."""
        return self._work(names.code_back, question, closed).summary

    # Plans

    def plan_split(
        self, question: str | None, code: CodeName, parts: int = 2, limit: int = 5
    ) -> Plan:
        return self._plan(splitting.split, question, limit, code, parts)

    def plan_code(
        self,
        question: str | None,
        label: str,
        description: str = "",
        examples: Sequence[str] = (),
        limit: int = 20,
        answers: Iterable[int] = (),
    ) -> Plan:
        """`answers` get the code whatever the coder says, and even if they are decided."""
        code = Code(0, label, "", description, examples=tuple(examples))
        return self._plan(new_codes.add_code, question, limit, code, answers)

    def plan_proposal(self, question: str | None, proposal: CodeName, limit: int = 20) -> Plan:
        return self._plan(new_codes.accept, question, limit, proposal)

    def plan_change(
        self, question: str | None, code: CodeName, limit: int = 20, **details: Any
    ) -> Plan:
        """What `change` would do, say with new rules."""
        sheet = (now := self.snapshot()).find(question)
        change = recoding.change_names(now, self._models, sheet.index, code, details)
        return plans.plan(now, sheet.index, change, limit, [sheet.codebook.find(code).number])

    def apply(
        self, plan: Plan, labels: Sequence[str] | None = None, net: str | None = None
    ) -> list[Code]:
        """Do exactly what a plan showed, and return the codes that it makes."""
        edit = partial(plans.carry_out, plan=plan, labels=labels, net=net)
        return list(self._commit(edit, plan.question).codes)

    def preview_split(
        self, question: str | None, code: CodeName, parts: int = 2, limit: int = 5
    ) -> list[Preview]:
        return self.plan_split(question, code, parts, limit).previews

    def preview_code(
        self,
        question: str | None,
        label: str,
        description: str = "",
        examples: Sequence[str] = (),
        limit: int = 20,
    ) -> Preview:
        return self.plan_code(question, label, description, examples, limit).previews[0]

    # Decisions

    def decide(
        self,
        question: str | None,
        ids: Ids,
        codes: Codes | None = None,
        *,
        add: Codes = (),
        remove: Codes = (),
        status: str | None = None,
        tone: Mapping[CodeName, int] | None = None,
        sampled: bool | Iterable[int] = False,
        seen: Mapping[int, Seen] | None = None,
        revision: int | None = None,
        by: str | None = None,
    ) -> str:
        """Set the answers' codes or status, add and remove codes, or correct their tones.

        `codes=[]` means `other`. `sampled` says which of them `queue` or `sample` drew. `seen`
        and `revision` say what the person was looking at: newer work is merged, or is a `Conflict`.
        """
        details = codes, add, remove, status, tone, sampled, seen, revision, by
        return self._edit(deciding.decide, question, ids, *details, revision=revision)

    def decide_each(
        self,
        question: str | None,
        verdicts: Mapping[int, Verdict],
        sampled: bool | Iterable[int] = False,
        by: str | None = None,
    ) -> str:
        """Give each answer, by its id, a list of codes or a status."""
        return self._edit(deciding.decide_each, question, verdicts, sampled, by)

    def confirm(self, question: str | None, ids: Ids, sampled: bool = False) -> str:
        """Fix the answers' codes as they are."""
        return self.decide(question, ids, sampled=sampled)

    def clear(
        self,
        question: str | None,
        ids: Ids,
        seen: Mapping[int, Seen] | None = None,
        revision: int | None = None,
    ) -> str:
        """Withdraw decisions, so that the machine's codes show again."""
        return self._edit(deciding.clear, question, ids, seen, revision, revision=revision)

    def withdraw(self, question: str | None, source: str, by: str | None = None) -> str:
        """Take back the verdicts of every "person" or "model", or of the one that is named."""
        return self._edit(deciding.withdraw, question, source, by)

    def load_coded(self, question: str | None, path: File, by: str | None = None) -> str:
        """Take every coded line of a sheet as a decision, for one question or for all."""
        return self._work_on_some(partial(edited_files.load_coded, path=path, by=by), question)

    def load_edits(self) -> str:
        """Take in what a person changed in the folder's codebook.csv and coded.csv."""
        change = edited_files.take_in(self._store, self._models, self.person)
        self.notes = list(change.notes)
        return change.summary

    # Checking and learning

    def queue(
        self, question: str | None = None, n: int = 20, skip: Iterable[int] = ()
    ) -> list[Answer]:
        """The unconfirmed answers most worth checking. Every fourth is drawn at random."""
        return checking.queue(self._sheet(question), self._models, n, skip)

    def sample(
        self, question: str | None = None, n: int = 20, skip: Iterable[int] = ()
    ) -> list[Answer]:
        """The next unconfirmed answers in a fixed random order."""
        return checking.sample(self._sheet(question), n, skip)

    def accuracy(self, question: str | None = None) -> Accuracy:
        """How often the machine was right, among answers drawn at random and then decided."""
        return tables.accuracy(self._sheet(question))

    def recode(self, question: str | None = None) -> str:
        """Learn from the codebook and the decisions so far, for one question or for all."""
        return self._work_on_some(partial(recoding.recode, models=self._models), question)

    def assist(self, assistant: Assistant, question: str | None = None) -> Outcome:
        """Let a language model teach the coder of one question or of all. Run again, it goes on."""
        from openends.survey.study.assisting import assist

        return assist(assistant, self._pupils(question), self.folder)

    def plan_assist(self, assistant: Assistant, question: str | None = None) -> Outlay:
        """The most that `assist` would send, and where to."""
        return assistant.plan([pupil.standing() for pupil in self._pupils(question)])

    def _pupils(self, question: str | None) -> list[StudyPupil]:
        from openends.survey.study.assisting import StudyPupil

        owners = (now := self.snapshot()).state.owners(now.some(question))
        return [StudyPupil(self._store, self._models, self._commit, owner) for owner in owners]

    def relearn(self, question: str | None = None) -> bool:
        """`recode` for a background thread: it holds up no edit and is no step to undo.

        Returns False, having changed nothing, if the codebook or the waves changed meanwhile.
        """
        now = self._store.read()
        state = recoding.relearned(now, self._models, now.state.find_question(question))
        return self._store.amend(now.state, finishing.complete(now, state))

    def stale(self, question: str | None = None) -> bool:
        """Whether the decisions have changed since the coder last learned from them."""
        now = self.snapshot()
        return recoding.is_stale(now, now.state.find_question(question))

    def warm(self, question: str | None = None) -> None:
        """Load the coder and the encoded answers, so that the next search or edit is quick."""
        searching.folded(sheet := (now := self.snapshot()).find(question))
        coder = self._models.coder(sheet.frame)
        coder.warm(self._models.corpus(coder, rows_of(now.sheets(sheet.index))))

    # History

    def history(self) -> list[HistoryStep]:
        """Every step, oldest first. Undone steps stay until the next edit."""
        return self._store.history()

    def undo(self, revision: int | None = None) -> str:
        """With the `revision` that the person saw, it is refused if there has been a step since."""
        return self._store.step(False, revision).summary

    def redo(self, revision: int | None = None) -> str:
        return self._store.step(True, revision).summary

    def next_step(self, redo: bool = False) -> HistoryStep | None:
        """The step that `undo`, or `redo`, would take."""
        return self._store.next_step(redo)

    @property
    def next_undo(self) -> str | None:
        return step.summary if (step := self.next_step()) else None

    @property
    def next_redo(self) -> str | None:
        return step.summary if (step := self.next_step(redo=True)) else None

    # Results

    def crosstab(
        self, question: str | None = None, by: str | None = None, **how: Any
    ) -> tables.Table:
        """The weighted share of respondents with each code, net and state, in all and by group."""
        return tables.crosstab(self.snapshot(), question, by, **how)

    def trend(self, question: str | None = None, **how: Any) -> tables.Table:
        """The table by wave, in which each cell also has its change since the wave before."""
        return tables.trend(self.snapshot(), question, **how)

    def precision(self, question: str | None = None, margin: float = 5.0) -> tables.Precision:
        """The codes not yet to be trusted, and the random checks needed for `margin` points."""
        return tables.precision(self.snapshot(), question, margin)

    def pairs(self, question: str | None = None, **how: Any) -> list[tables.Pair]:
        """The codes that come together more often than by chance."""
        return tables.pairs(self.snapshot(), question, **how)

    def prevalence(
        self, question: str | None = None, traits: str | Sequence[str] = (), **how: Any
    ) -> tables.Prevalence:
        """Regress each code and net on several `traits` at once."""
        return tables.prevalence(self.snapshot(), question, traits, **how)

    def scores(self, question: str | None = None, score: str = "", **how: Any) -> tables.Scores:
        """The mean of a rating among those who mention each code or net, against all others."""
        return tables.scores(self.snapshot(), question, score, **how)

    def export(self, path: File, questions: Names = None, **how: Any) -> list[Path]:
        """Write a file for the client or for another program, and return the paths written."""
        from openends.survey import handover

        return handover.export(self.snapshot(), path, questions, **how)

    def frame(self, questions: Names = None, **how: Any) -> pd.DataFrame:
        """What `export` would write, as a DataFrame."""
        from openends.survey import handover

        return handover.frame(self.snapshot(), questions, **how)

    def draw_sample(
        self, path: File, question: str | None = None, size: int = 200, **how: Any
    ) -> int:
        """Write a random sample of answers, without their codes, for blind double coding."""
        from openends.survey import handover

        return handover.draw_sample(self.snapshot(), path, question, size, **how)

    def agreement(self, sheets: Any, question: str | None = None, **how: Any) -> Agreement:
        """Compare filled-in samples with each other, or with the machine."""
        return agreement.agreement(self.snapshot(), sheets, question, **how)

    def write_disagreements(self, path: File, result: Agreement, overwrite: bool = False) -> None:
        """Write the answers that people coded differently to a sheet, for one person to settle."""
        from openends.survey.study import settling

        settling.write_disagreements(self.snapshot(), path, result, overwrite=overwrite)

    def settle(
        self,
        sheets: Any,
        settled: Settled = None,
        question: str | None = None,
        by: str | None = None,
    ) -> str:
        """Take samples in as decisions and random checks, with their disagreements `settled`."""
        from openends.survey.study import settling

        position = self.snapshot().state.find_question(question)
        edit = partial(settling.settle, sheets=sheets, settled=settled, question=question, by=by)
        return self._commit(edit, position).summary

    def methods(self, question: str | None = None, agreement: Agreement | None = None) -> str:
        """A paragraph that says how the question was coded and checked."""
        return methods.methods(self.snapshot(), question, agreement)

    @property
    def report(self) -> Curator:
        """Chooses the findings, quotes, codes and questions that a client sees."""
        from openends.survey.summary import Curator

        return Curator(self)

    @property
    def preferences(self) -> dict[str, Any]:
        """What the user wants in the report; see `prefer`."""
        return copy.deepcopy(dict(self.snapshot().preferences))

    def prefer(self, **values: Any) -> None:
        """Remember what the user wants in the report. None forgets a value. It is not undone."""
        self._store.prefer(values)

    def check_views(self) -> None:
        """Refuse to go on if codebook.csv or coded.csv holds edits that have not been taken in."""
        views.refuse_edited(self._store)

    def write_views(self, report: Callable[[Self, Path], None] | None = None) -> list[Path]:
        """Write coded.csv, codebook.csv and, given `openends.report.write_report`, report.html.

        Returns the files that were left alone because a person has edited them.
        """
        for _ in range(3):  # So that the slower of two writers does not leave old files.
            study = self.frozen()
            kept = views.write(self._store, study.snapshot())
            if report:
                progress.report(f"Writing {views.REPORT}")
                report(study, views.folder_of(self._store) / views.REPORT)
            if study.revision == self.revision:
                break
        return kept

    # How edits reach the store

    def _sheet(self, question: str | None) -> Sheet:
        return self.snapshot().find(question)

    def _commit(self, edit: Edit, question: int | None = None, slow: bool = False) -> Change:
        apply = self._store.apply_slow if slow else self._store.apply
        change = apply(lambda now: finishing.finished(now, edit(now), question), self.person)
        self.notes = list(change.notes)
        return change

    def _edit(
        self,
        edit: Callable[..., Change],
        question: str | None,
        *details: Any,
        revision: int | None = None,
    ) -> str:
        """Make a quick edit of a sheet. Its ids are those of `revision`."""
        position = self.snapshot().state.find_question(question)

        def make(now: Snapshot) -> Change:
            if revision is not None and revision < now.renumbered:
                raise Conflict(
                    "A wave has gone or been replaced meanwhile. Choose the answers again."
                )
            return edit(now.sheet(position), *details)

        return self._commit(make, position).summary

    def _work(self, edit: Callable[..., Change], question: str | None, *details: Any) -> Change:
        """Make an edit that needs the coder."""
        position = self.snapshot().state.find_question(question)
        return self._commit(lambda now: edit(now, self._models, position, *details), position, True)

    def _work_on_some(self, edit: Callable[..., Change], question: str | None) -> str:
        """Make an edit of one question or, for None, of all."""
        some = self.snapshot().some(question)
        about = some[0] if len(some) == 1 else None
        return self._commit(partial(edit, questions=some), about, slow=True).summary

    def _plan(
        self, edit: Callable[..., Change], question: str | None, limit: int, *details: Any
    ) -> Plan:
        position = (now := self.snapshot()).state.find_question(question)
        return plans.plan(now, position, edit(now, self._models, position, *details), limit)
