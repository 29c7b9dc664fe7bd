"""A study: everything about the coding of one survey, kept in one SQLite file.

`Study` is a thin facade (`facade`, `editor`, `reader`). Edits are plain functions from a
`Snapshot` to a `Change`, which the `Store` commits; a preview is a change that is not committed.
"""

from openends.survey.study.facade import Study

__all__ = ["Study"]
