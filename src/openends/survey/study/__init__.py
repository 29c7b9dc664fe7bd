"""`Study`, and all that it does to a survey.

An edit is a plain function from a `Snapshot` to a `Change`, which the `Store` commits. A plan is a
change that is not committed yet.

study                                   `Study`, which only passes calls on
creation, rerunning, waves              Take an export in
batches, near_copies, languages         Its distinct answers, copies and foreign answers
codebook_edits, deciding, settling      Edits that need no coder
recoding, new_codes, splitting, names   Edits that do, through `models`
restating, estimating, assisting        Code every wave alike; set cut-offs; ask a language model
coded_sheets, edited_files, corrections Take in people's files
plans, finishing, wording               Preview a change; complete it for the store; word it
queries, searching, quotes, checking    Look at distinct answers
views                                   Write coded.csv and codebook.csv
"""

from openends.survey.store.records import Conflict, Seen
from openends.survey.study.study import Study

__all__ = ["Conflict", "Seen", "Study"]
