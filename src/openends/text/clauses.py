"""Cut an answer into clauses, each of which tends to say one thing."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

LONGEST = 300  # Characters. A run-on with no punctuation is cut near here.

_BUT = (
    "but|however|although|though|whereas|except|plus|also|pero|aunque|mais|cependant|aber|jedoch"
    "|allerdings|sondern|maar|echter|però|porém|однако|но|لكن"
)
_AND = "and|&|y|et|und|och|og|и"

_STOPS = r"!?;…\n\r\t•·|。！？；؟؛।"

# Opening with one set of characters lets the engine skip to the next of them.
_BREAK = re.compile(
    rf"""[ .,/，、،{_STOPS}](?:
        (?<=\ )(?i:(?=(?:{_BUT})\ ) | (?:{_AND})\ ) | (?<=,)(?!\d) | (?<=[，、،])
        | (?P<stop>
            (?<=\ )[-–—/*]+\  | (?<=[{_STOPS}]) | (?<=\.)\.+ | (?<=/)(?<!:/)/+
            | (?<=\.)(?=\s|$)(?<!\b\w\.)(?i:(?<!\b(?:mr|ms|dr|st|vs)\.)(?<!\bmrs\.))  # no initial
            | (?<=[^\W\d]{{3}}\.)(?=[A-Z][a-z])  # the space was forgotten
        ))""",
    re.VERBOSE,
)
_TWO_WORDS = re.compile(r"\w\W+\w|[\u3040-\u9fff]{3}")
_CORE = re.compile(r"""[("“'‘¿¡$£€#@]{0,3}\w(?:.*\w)?[)"”'’%+#]*""", re.DOTALL)
_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?!\S)|\S{{1,{LONGEST}}}", re.DOTALL)


def clauses(text: str) -> list[Span]:
    """Where each clause starts and ends. There is always one, and none overlap.

    >>> text = "Lovely staff, but the wait was long. No parking!"
    >>> [text[start:end] for start, end in clauses(text)]
    ['Lovely staff', 'but the wait was long', 'No parking']
    """
    spans = []
    for start, end in _between_breaks(text):
        if core := _CORE.search(text, start, end):
            if core.end() - core.start() <= LONGEST:
                spans.append(core.span())
            else:
                spans += [piece.span() for piece in _PIECE.finditer(text, *core.span())]
    return spans or [(0, len(text))]


def _between_breaks(text: str) -> Iterator[Span]:
    """A stop always ends a clause. A comma or conjunction does if two words came before it."""
    start = 0
    for mark in _BREAK.finditer(text):
        near = max(start, mark.start() - 60)
        if mark.lastgroup == "stop" or _TWO_WORDS.search(text, near, mark.start()):
            yield start, mark.start()
            start = mark.end()
    yield start, len(text)
