"""What each label would take if it were a code, and how far that bears the label out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from openends.coding.arrays import Flags, Floats
from openends.coding.discovery.engines import Clusters
from openends.coding.discovery.labels import Label, read_labels
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.coding.scoring.labelled import centres_of, meanings_of, themes_at, weight_of
from openends.coding.scoring.themes import CUT, Themes
from openends.compiled import spans

AT_ONCE = 128  # Labels, since their tables are the largest that a draft makes.
CORE = 0.045  # Labels are judged by the clauses that they take with this much to spare.
OWNED = 0.3  # A group belongs to a label that this share of it says.
ODDS = (-2.1, 10.6, 0.7, 2.0)
"""The log-odds that a clause mentions a label: a constant, and the weights of its score over the
cut, of its saying the label, and of its cosine with the label."""
UNLIKE, LIKE = 0.15, 0.4  # The mean cosine of a label with its clauses: useless, and enough.
ABSTRACT = 0.05  # What a general heading may fall short of that.
LITERAL = 0.55  # The share of its clauses that should say it, against that of a literal label.
AGREED = 0.7  # The F1 that they should reach with a few whole groups.
RARE = 0.3  # The trust that is left without that: a rare theme has no group of its own.
DOUBTED = 0.02  # The least that any of these three leaves of the trust in a label.


class Claims:
    """Tables of clauses × labels, and figures for each label."""

    def __init__(
        self, sample: Sample, groups: Clusters, reader: Reader, labels: list[Label], said: Flags
    ) -> None:
        self.sample, self.labels, self.said = sample, labels, said
        self._groups = sparse.csr_array(groups.members.T * sample.weights)
        self.meanings = meanings_of(sample, read_labels(labels, reader))
        tables = (self._tables(groups, some) for some in spans(len(labels), AT_ONCE))
        uses, seeds, centres, right, support = zip(*tables, strict=True)
        self.uses, self.centres = np.concatenate(uses), np.concatenate(centres)
        self._seeds, self.right = (sparse.hstack(parts, "csc") for parts in (seeds, right))
        """For each clause that a label takes, the chance that it mentions the label."""
        self.taken = self.right.sign()
        self.sizes = sample.weights @ self.taken + 1e-9
        self.trust = self._trust(*np.hstack(support) / self.sizes)

    def overlap(self, label: int) -> Floats:
        """Of the clauses that each label takes, or of those that say it, the share in this one."""
        weights, taken = self.sample.weights, self.taken[:, label].toarray()
        shared = (weights * taken) @ self.taken / self.sizes
        rows = self.said[:, label]
        return np.maximum(shared, weights[rows] @ self.said[rows] / self.uses)

    def said_by(self, codes: Sequence[list[int]]) -> Flags:
        """Clauses × codes, where each code has some of the labels."""
        return np.column_stack([self.said[:, code].any(1) for code in codes])

    def themes(self, codes: Sequence[list[int]], first: int = 1) -> Themes:
        seeds = np.column_stack([self._seeds[:, code].max(1).toarray() for code in codes])
        meanings = np.array([self.meanings[code].mean(0) for code in codes])
        centres = centres_of(self.sample, meanings, seeds)
        numbers = list(range(first, first + len(codes)))
        return themes_at(self.sample, centres, self.said_by(codes), numbers)

    def _tables(self, groups: Clusters, some: slice) -> tuple[Any, ...]:
        """These labels' uses, seeds, centres and chances, and the support of their clauses."""
        sample, said, meanings = self.sample, self.said[:, some], self.meanings[some]
        likeness = sample.space.by_clause(sample.block, meanings)
        seeds = sparse.csc_array(sparse.csr_array(self._near(groups, said)) * weight_of(likeness))
        centres = centres_of(sample, meanings, seeds)
        right = self._chances(centres, said, likeness)
        support = [sample.weights @ (right.sign() * table) for table in (said, likeness)]
        return sample.weights @ said, seeds, centres, right, support

    def _near(self, groups: Clusters, said: Flags) -> Floats:
        """1 for the clauses that say a label, and less for the rest of its groups."""
        shares = self._groups @ said / (self._groups.sum(1)[:, None] + 1)
        near = sparse.csr_array(groups.members) @ (shares * (shares > OWNED)).astype(np.float32)
        return np.clip(near, said, 1, out=near)

    def _chances(self, centres: Floats, said: Flags, likeness: Floats) -> sparse.csc_array:
        themes = themes_at(self.sample, centres, said, [])
        over = self.sample.scores(themes.aims)
        over += np.asarray(themes.boosts) - CUT - CORE
        at = np.nonzero(over > 0)
        odds = ODDS[0] + np.dot(ODDS[1:], [over[at], said[at], likeness[at]])
        return sparse.csc_array((expit(odds), at), over.shape)

    def _trust(self, literal: Floats, like: Floats) -> Floats:
        """A label's form, less for each way in which its clauses fail to bear it out."""
        general = np.array([bool(label.net) for label in self.labels])
        tests = (
            (like + ABSTRACT * general - UNLIKE) / (LIKE - UNLIKE),
            (literal / (LITERAL * np.quantile(literal, 0.75) + 1e-9)) ** 2,
            np.maximum(self._agreement() / AGREED, RARE),
        )
        return np.clip(tests, DOUBTED, 1).prod(0) * [label.form for label in self.labels]

    def _agreement(self) -> Floats:
        """The best F1 of each label's clauses with the groups that it is most at home in."""
        shared, sizes = (self._groups @ self.taken).toarray(), self._groups.sum(1) + 1e-9
        purest = np.argsort(-shared / sizes[:, None], axis=0, kind="stable")[:4]
        hits = np.take_along_axis(shared, purest, 0).cumsum(0)
        return (2 * hits / (self.sizes + sizes[purest].cumsum(0))).max(0, initial=0)
