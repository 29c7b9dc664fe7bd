"""Refusals that a setting would mend. Each interface words that next step in its own way."""

from collections.abc import Iterable


class Fixable(ValueError):
    """A problem, the name of the argument that settles it, and the values worth offering."""

    def __init__(self, problem: str, setting: str, choices: Iterable[str] = ()) -> None:
        self.problem, self.setting, self.choices = problem, setting, tuple(choices)
        super().__init__(problem, setting, self.choices)

    def __str__(self) -> str:
        return self.problem
