"""Tables for notebooks. Respondents' words stay text."""

from collections.abc import Iterable
from html import escape

ROWS = 10


def table(head: Iterable[str], rows: Iterable[Iterable[object]], note: str) -> str:
    """The classes keep Jupyter from reading what stands between two "$" as a formula."""

    def line(tag: str, cells: Iterable[object]) -> str:
        each = (f'<{tag} style="text-align: left">{escape(str(cell))}</{tag}>' for cell in cells)
        return f"<tr>{''.join(each)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead>{line("th", head)}</thead>'
        f"<tbody>{body}</tbody></table><p>{escape(note)}</p>"
    )
