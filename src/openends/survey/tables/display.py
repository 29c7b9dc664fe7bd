"""How results look in a notebook. Labels and groups come from respondents, so all is escaped."""

from __future__ import annotations

from html import escape

import pandas as pd


def as_html(frame: pd.DataFrame, title: str, note: str, index: bool = False) -> str:
    with pd.option_context("display.max_colwidth", None):
        table = frame.to_html(index=index, border=0, na_rep="–", float_format="{:.2f}".format)
    # The classes keep MathJax from reading what lies between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>{table}'
        f"<p><small>{escape(note)}</small></p></div>"
    )


class Shown:
    """A result that a notebook shows as its frame, between its question and its note."""

    question: str

    def to_frame(self) -> pd.DataFrame:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return as_html(self.to_frame(), self.question, getattr(self, "note", ""))
