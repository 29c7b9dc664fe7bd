"""A study: everything about the coding of one survey, kept in one SQLite file.

An edit is a plain function from a `Snapshot` to a `Change`, which the `Store` commits. A preview is
a change that is not committed. From the outside in:

facade, editor, reader          `Study`, which only passes calls on; `records` are what it returns
running, creation, waves        Take an export in, through `intake` and `copies`
editing, deciding               Edits that need no coder
learning, splitting             Edits that do, through `models`
loading                         Takes in people's files, through `handcoding` and `corrections`
queries, quotes, checking       Look at distinct answers
responses, respondents, views   Look at rows of the export, and write the two CSV files
snapshot                        One revision: the machine's `assignments` under the decisions' `log`
store, database, state, blobs   What is kept, and how
"""

from openends.survey.study.facade import Study

__all__ = ["Study"]
