"""The half of `Study` that edits. Each edit is one transaction, and one step to undo."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from openends.coding.codebook import Code, Codebook
from openends.survey.store.records import CodeName, Preview
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.study import deciding, editing, learning, loading, splitting
from openends.survey.study.deciding import Codes, Verdict
from openends.survey.study.queries import Selection
from openends.survey.study.reader import StudyReader

Ids = int | Iterable[int]


class StudyEditor(StudyReader):
    """Unless it says otherwise, an edit returns the sentence that the history has for it."""

    def _quick(self, edit: Callable[..., Change], question: str | None, *details: Any) -> str:
        return self._store.apply(lambda now: edit(now.find(question), *details)).summary

    def _slow(self, edit: Callable[..., Change], question: str | None, *details: Any) -> Change:
        return self._store.apply_slow(partial(self._work_out, edit, question, details))

    def _work_out(
        self, edit: Callable[..., Change], question: str | None, details: Any, now: Snapshot
    ) -> Change:
        return edit(now, self._models, now.state.find_question(question), *details)

    def _preview(
        self, edit: Callable[..., Change], question: str | None, details: Any, limit: int
    ) -> list[Preview]:
        now = self._now()
        change, sheet = self._work_out(edit, question, details, now), now.find(question)
        pages = partial(Selection, now.after(change), sheet.index)
        return [
            Preview(code, pages({"code": code.number}).page(0, limit, "confidence"))
            for code in change.codes
        ]

    def undo(self) -> str:
        return self._store.step(redo=False)

    def redo(self) -> str:
        return self._store.step(redo=True)

    def change(
        self,
        question: str | None,
        code: CodeName,
        label: str | None = None,
        description: str | None = None,
        net: str | None = None,
    ) -> str:
        """Set any of a code's label, description and net. No answer moves."""
        return self._quick(editing.change, question, code, label, description, net)

    def rename(self, question: str | None, code: CodeName, label: str) -> str:
        return self.change(question, code, label=label)

    def describe(self, question: str | None, code: CodeName, description: str) -> str:
        return self.change(question, code, description=description)

    def set_net(self, question: str | None, codes: Codes, net: str) -> str:
        """Put codes in a net or, with "", in none."""
        return self._quick(editing.set_net, question, codes, net)

    def rename_net(self, question: str | None, old: str, new: str) -> str:
        return self._quick(editing.rename_net, question, old, new)

    def move(
        self,
        question: str | None,
        code: CodeName,
        before: CodeName | None = None,
        net: str | None = None,
    ) -> str:
        """Put a code before another, or last, and perhaps in another net."""
        return self._quick(editing.move, question, code, before, net)

    def delete(self, question: str | None, *codes: CodeName) -> str:
        """Answers that had no other code become `other`."""
        return self._quick(editing.delete, question, codes)

    def merge(
        self, question: str | None, into: CodeName, *others: CodeName, label: str | None = None
    ) -> str:
        """`into` takes exactly the union of the codes' answers, in every wave."""
        return self._quick(editing.merge, question, into, others, label)

    def split(
        self,
        question: str | None,
        code: CodeName,
        parts: int = 2,
        labels: Sequence[str] | None = None,
    ) -> list[Code]:
        """Retire a code, and return the new ones that share out its answers, in every wave."""
        return list(self._slow(splitting.split, question, code, parts, labels).codes)

    def preview_split(
        self, question: str | None, code: CodeName, parts: int = 2, limit: int = 5
    ) -> list[Preview]:
        return self._preview(splitting.split, question, (code, parts), limit)

    def add_code(
        self,
        question: str | None,
        label: str,
        description: str = "",
        examples: Sequence[str] = (),
        net: str = "",
    ) -> Code:
        """Add a code, recode the open waves with it, and return it."""
        code = Code(0, label, net, description, examples=tuple(examples))
        return self._slow(learning.add_code, question, code).codes[0]

    def preview_code(
        self,
        question: str | None,
        label: str,
        description: str = "",
        examples: Sequence[str] = (),
        limit: int = 20,
    ) -> Preview:
        code = Code(0, label, "", description, examples=tuple(examples))
        return self._preview(learning.add_code, question, [code], limit)[0]

    def propose(self, question: str | None = None) -> str:
        """Look again for new themes; see `proposals`."""
        return self._slow(learning.propose, question).summary

    def accept(self, question: str | None, proposal: CodeName) -> Code:
        """Add a proposal as a code, and return it."""
        return self._slow(learning.accept, question, proposal).codes[0]

    def dismiss(self, question: str | None, proposal: CodeName) -> str:
        return self._quick(learning.dismiss, question, proposal)

    def set_codebook(self, question: str | None, codebook: Codebook | str | PathLike[str]) -> str:
        """Make the codebook as given. A code with the same number is the same code.

        With a file and no question, each question that the file names takes its codes from it.
        """
        if isinstance(codebook, Codebook):
            return self._slow(learning.set_codebook, question, codebook).summary
        load = partial(loading.load_codebook, models=self._models, path=Path(codebook))
        return self._store.apply_slow(lambda now: load(now, questions=now.some(question))).summary

    def share(self, question: str, *others: str) -> str:
        """Recode `others` with this question's codebook, which from now on they all share."""
        return self._slow(learning.share, question, others).summary

    def decide(
        self,
        question: str | None,
        ids: Ids,
        codes: Codes | None = None,
        *,
        add: Codes = (),
        remove: Codes = (),
        status: str | None = None,
        sampled: bool = False,
    ) -> str:
        """Set the answers' codes or status, or add and remove codes. `codes=[]` means `other`.

        `sampled` says that `queue` or `sample` drew them, so that they count for `accuracy`.
        """
        return self._quick(deciding.decide, question, ids, codes, add, remove, status, sampled)

    def decide_each(
        self,
        question: str | None,
        verdicts: Mapping[int, Verdict],
        sampled: bool | Iterable[int] = False,
    ) -> str:
        """Give each answer, by its id, a list of codes or a status. `sampled` may list ids."""
        return self._quick(deciding.decide_each, question, verdicts, sampled)

    def confirm(self, question: str | None, ids: Ids, sampled: bool = False) -> str:
        """Fix the answers' codes as they are."""
        return self.decide(question, ids, sampled=sampled)

    def clear(self, question: str | None, ids: Ids) -> str:
        """Withdraw decisions, so that the machine's codes show again."""
        return self._quick(deciding.clear, question, ids)

    def load_coded(self, question: str | None, path: str | PathLike[str]) -> str:
        """Take every coded line of a sheet as a decision, for one question or for all."""
        self.notes = notes = list[str]()
        load = partial(loading.load_coded, path=path, notes=notes)
        return self._store.apply_slow(lambda now: load(now, questions=now.some(question))).summary

    def load_edits(self) -> str:
        """Take in what a person changed in the folder's codebook.csv and coded.csv."""
        return loading.take_in(self._store, self._models)

    def recode(self, question: str | None = None) -> str:
        """Learn from the decisions so far and recode the open waves, of one question or of all."""
        recode = partial(learning.recode, models=self._models)
        return self._store.apply_slow(lambda now: recode(now, questions=now.some(question))).summary

    def relearn(self, question: str | None = None) -> bool:
        """`recode` for a background thread: it holds up no edit and is no step to undo.

        Returns False, having changed nothing, if the codebook or the waves changed meanwhile.
        """
        now = self._store.read()
        state = learning.relearned(now, self._models, now.state.find_question(question))
        return self._store.amend(now.state, state)
