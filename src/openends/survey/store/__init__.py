"""How a study is kept, and what it shows at one revision.

schema, database, migration    The tables and their names; transactions; older formats
store, rows                    Commits, undo and redo; the state as rows of those tables
state, answers, blobs          Waves, questions and codebooks, with their bulk as unchanging leaves
verdicts, assignments          What people and models said; which answers have which codes
rulings, standins              What rules say; the codes that stand for a status
precedence                     Whose verdict counts
snapshot, sheet                One revision; one question of it, by distinct answer
responses, respondents, copies The same by row of the exports
records                        The plain values that all of these hand out
"""
