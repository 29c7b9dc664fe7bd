"""A picture of clusters, their overlaps and their outliers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from openends.lazy import from_extra
from openends.metrics.dissimilarity import check_rows, check_square
from openends.metrics.space import Metric, PointSpace, Rows
from openends.wording import plural

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS = 5000
LANDMARKS = 300
SLICES = 6
LEGEND = 20


def plot_clusters(
    X: ArrayLike,
    memberships: ArrayLike,
    metric: Metric = "euclidean",
    *,
    medoids: ArrayLike = (),
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a point as a dot in its cluster's colour, as a pie if in several, or as a cross.

    Two columns are drawn as they are, and other data by classical scaling under `metric`.
    `medoids` are row numbers to mark with stars. At most 5,000 points are drawn.
    """
    require_matplotlib()
    from matplotlib import pyplot
    from matplotlib.path import Path

    rows = check_rows(X)
    members = sparse.csr_array(memberships).toarray() != 0
    if members.ndim != 2 or len(members) != rows.shape[0]:
        raise ValueError(f"memberships must be a matrix with {rows.shape[0]} rows, like X.")
    n, k = members.shape
    if names is not None and len(names) != k:
        raise ValueError(f"names must name {k} clusters, not {len(names)}.")
    ax = ax or pyplot.subplots(figsize=(8.5, 6), layout="constrained")[1]
    stars = np.asarray(medoids, np.intp)
    shown = np.union1d(np.random.default_rng(0).permutation(n)[:MOST_POINTS], stars)
    as_is = rows.shape[1] == 2 and metric != "precomputed"
    places = sparse.csr_array(rows[shown]).toarray() if as_is else _project(rows, shown, metric)
    totals, drawn = members.sum(axis=1), members[shown]
    counts, colours = totals[shown], _colours(k)
    size = float(np.clip(16_000 / len(shown), 7, 50))

    def dots(at: NDArray, area: float, colour: Any, **style: Any) -> None:
        ax.scatter(at[:, 0], at[:, 1], area, colour, **style)

    for j in range(k):
        label = f"{j + 1 if names is None else names[j]}  ({members[:, j].sum():,})"
        alone = places[drawn[:, j] & (counts == 1)]
        dots(alone, size, [colours[j]], lw=0, label=label if j < LEGEND else None)
    order = np.argsort(~drawn, axis=1, kind="stable")
    for parts in range(2, SLICES + 1):
        pies = np.minimum(counts, SLICES) == parts
        for part in range(parts if pies.any() else 0):
            wedge = Path.wedge(90 + 360 * part / parts, 90 + 360 * (part + 1) / parts)
            dots(places[pies], 2 * size, colours[order[pies, part]], marker=wedge, lw=0)
    several, none = f"In several  ({(totals > 1).sum():,})", f"Outliers  ({(totals == 0).sum():,})"
    dots(
        places[counts > 1], 2 * size, "white", label=several, edgecolors="0.15", lw=1.3, zorder=0.5
    )
    dots(places[counts == 0], 1.3 * size, "0.3", marker="x", lw=0.9, label=none)
    if len(stars):
        at = places[shown.searchsorted(stars)]
        dots(at, 240, colours[: len(at)], marker="*", edgecolors="black", lw=0.9)
        dots(at[:0], 120, "white", marker="*", edgecolors="black", lw=0.9, label="Medoids")

    sample = f", of which {len(shown):,} are drawn" if len(shown) < n else ""
    ax.set_title(f"{plural(k, 'cluster')} of {n:,} points{sample}", loc="left")
    ax.spines[["top", "right"]].set_visible(False)
    if not as_is:
        ax.set(xticks=[], yticks=[], xlabel="First principal axis", ylabel="Second principal axis")
    legend: Any = ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True):
        handle.set_sizes([120 if text.get_text() == "Medoids" else 45])
        text.set_parse_math(False)
    return ax


def require_matplotlib() -> None:
    from_extra("matplotlib", "plot", "Plotting")


def _colours(k: int) -> NDArray:
    """Without grey, which is for outliers."""
    from matplotlib import colormaps

    if k > 18:
        return colormaps["turbo"](np.arange(k) * 0.618 % 1)
    return colormaps["tab20"]([n for n in (*range(0, 20, 2), *range(1, 20, 2)) if n // 2 != 7])[:k]


def _project(rows: Rows, shown: NDArray, metric: Metric) -> NDArray:
    """Landmark scaling (de Silva and Tenenbaum, 2004)."""
    marks = np.arange(0, len(shown), len(shown) // LANDMARKS + 1)
    if metric == "precomputed":
        check_square(rows)
        squares = rows[np.ix_(shown, shown[marks])].T.astype(np.float64) ** 2
    else:
        space = PointSpace(rows[shown], metric)
        squares = space.between(marks).astype(np.float64) ** (1 if space.is_squared else 2)
    squares -= squares[:, marks].mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    values, axes = np.linalg.eigh(-(squares[:, marks] + squares[:, marks].T) / 4)
    places = np.zeros((len(shown), 2))
    for column, axis in enumerate(np.flatnonzero(values > 1e-6 * values.max())[:-3:-1]):
        places[:, column] = -axes[:, axis] @ squares / 2 / np.sqrt(values[axis])
    return places
