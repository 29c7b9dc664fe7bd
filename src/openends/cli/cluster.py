"""`openends cluster`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from openends.cli.compare import FILE, encoding_option, header_option
from openends.cli.group import main, progress_bar
from openends.cli.listing import say, shorten, table

if TYPE_CHECKING:
    from openends.datasets.points import Numbers

METHODS = {
    "kmedoids": "NEOKMedoids",
    "kmeans": "NEOKMeans",
    "nmf": "OverlappingNMF",
    "random": "RandomClusters",
}
HEADER = ["clusters", "nearest", "medoid_of"]


def number_or_word(context: click.Context, option: click.Parameter, text: str) -> Any:
    """The estimator says which words and numbers it takes."""
    try:
        return int(text) if option.name == "k" else float(text)
    except ValueError:
        return text.lower()


@main.command()
@click.argument("file", type=FILE)
@click.option(
    "-k",
    "--clusters",
    "k",
    default="auto",
    callback=number_or_word,
    metavar="K",
    help="How many. [auto]",
)
@click.option(
    "--alpha",
    default="auto",
    callback=number_or_word,
    metavar="A",
    help="Overlap: memberships per row, less 1; or sqrt. [auto]",
)
@click.option(
    "--beta",
    default="auto",
    callback=number_or_word,
    metavar="B",
    help="The largest share of outliers; or sigma. [auto]",
)
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    default="kmedoids",
    show_default=True,
)
@click.option(
    "--metric",
    metavar="NAME",
    help="For kmedoids: euclidean, cosine, cityblock, chebyshev, hamming, matching, russellrao, "
    "jaccard, dice, kl, sqeuclidean or precomputed. [euclidean; precomputed for a matrix]",
)
@click.option(
    "--column", "columns", multiple=True, metavar="NAME", help="Use only these; repeat it."
)
@click.option("--id", metavar="NAME", help="The column of row names.")
@click.option("--weight", metavar="NAME", help="A column of weights.")
@click.option("--scale", is_flag=True, help="Give every column a standard deviation of 1.")
@click.option(
    "--apart", is_flag=True, help="Add overlap after placing the centres, as --alpha auto does."
)
@click.option("--out", type=FILE, help="The CSV file to write. [FILE_clusters.csv, here]")
@click.option("--plot", type=FILE, help="Also draw the clusters, as PNG, SVG or PDF.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="For the random starts.",
)
@header_option
@encoding_option
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
def cluster(
    file: Path,
    k: int | str,
    alpha: float | str,
    beta: float | str,
    method: str,
    metric: str | None,
    scale: bool,
    apart: bool,
    out: Path | None,
    plot: Path | None,
    seed: int,
    **reading: Any,
) -> None:
    """Find overlapping clusters and outliers in a table of numbers or dissimilarities."""
    from openends import cluster as library
    from openends.datasets.points import read_points

    out = out or Path(f"{file.stem}_clusters.csv")
    _check_outputs(out, plot)
    with progress_bar():
        data, metric = read_points(file, **reading).under(metric)
        if method != "kmedoids" and metric != "euclidean":
            raise ValueError(f"The metric here is {metric}, which only --method kmedoids takes.")
        if scale and metric == "precomputed":
            raise ValueError("--scale is for a table, but these are dissimilarities. Drop it.")
        X = _scaled(data.X) if scale else data.X
        options: dict[str, Any] = {"metric": metric} if method == "kmedoids" else {}
        if apart and method in ("kmedoids", "kmeans"):
            options["apart"] = True
        model = getattr(library, METHODS[method])(k, alpha, beta, random_state=seed, **options)
        model.fit(X, sample_weight=data.weights)
        _write(model, data, out)
        if plot:
            _draw(model, X, metric, plot)
    _show(model, data, metric)
    say(f"Wrote {out}" + (f" and {plot}" if plot else ""))


def _check_outputs(out: Path, plot: Path | None) -> None:
    """Before the long work. Only an earlier result may be replaced."""
    from openends.cluster.plot import require_matplotlib

    for path in filter(None, (out, plot)):
        if path.is_dir() or not path.parent.is_dir():
            raise OSError(f"{path} cannot be written. Name a file in a folder that exists.")
    if out.exists() and out.stat().st_size:
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            if file.readline(100).strip().replace('"', "").split(",")[1:] != HEADER:
                raise FileExistsError(
                    f"{out} holds something else. Choose another name with --out."
                )
    if plot:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError("--plot needs a name that ends in .png, .svg or .pdf.")
        require_matplotlib()


def _scaled(X: Any) -> Any:
    from sklearn.preprocessing import StandardScaler

    return StandardScaler(with_mean=False).fit_transform(X)


def _write(model: Any, data: Numbers, path: Path) -> None:
    import numpy as np
    import pandas as pd

    from openends.datasets.covers import joined
    from openends.formats.writing import write_csv

    medoid_of = np.zeros(len(data.ids), int)
    medoids = getattr(model, "medoid_indices_", [])
    medoid_of[medoids] = np.arange(len(medoids)) + 1
    numbers = (pd.Series(n, dtype="Int64").where(n > 0) for n in (model.labels_ + 1, medoid_of))
    columns = data.ids, joined(model.memberships_), *numbers
    header = ["id" if data.named else "row", *HEADER]
    write_csv(pd.DataFrame(dict(zip(header, columns, strict=True))), path)


def _draw(model: Any, X: Any, metric: str, path: Path) -> None:
    from matplotlib.figure import Figure

    from openends.cluster import plot_clusters
    from openends.files import atomic

    figure = Figure((8.5, 6), dpi=150, layout="constrained")
    medoids = getattr(model, "medoid_indices_", ())
    plot_clusters(X, model.memberships_, metric, medoids=medoids, ax=figure.subplots())
    with atomic(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower())


def _show(model: Any, data: Numbers, metric: str) -> None:
    members, (n, width) = model.memberships_, data.X.shape
    counts = members.sum(axis=1)
    for note in data.notes:
        say(note)
    shape = "a matrix of dissimilarities" if metric == "precomputed" else f"{width:,} columns"
    say(
        f"{n:,} rows, {shape}: k = {model.n_clusters_}, alpha = {model.alpha_:.3g}, "
        f"beta = {model.beta_:.3g}",
        bold=True,
    )
    heading, about = "", [""] * model.n_clusters_
    if hasattr(model, "medoid_indices_"):
        heading, about = "Medoid", [data.ids[row] for row in model.medoid_indices_]
    elif hasattr(model, "top_terms"):
        heading, about = "Top columns", [", ".join(t) for t in model.top_terms(data.columns)]
    rows = [
        (j + 1, f"{own.sum():,}", f"{(own & (counts > 1)).sum():,}", shorten(about[j], 60))
        for j, own in enumerate(members.T)
    ]
    table(["Cluster", "Rows", "Shared", heading], rows, [0, 1, 2])
    say(f"In several clusters: {(counts > 1).sum():,}. Outliers: {(counts == 0).sum():,}.")
