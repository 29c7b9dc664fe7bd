"""`openends compare`."""

import json
from pathlib import Path
from typing import Any

import click

from openends.cli.group import main
from openends.cli.listing import say, table
from openends.errors import Fixable

FILE = click.Path(path_type=Path)

header_option = click.option(
    "--header/--no-header", default=None, help="Whether the first row holds names, if in doubt."
)
encoding_option = click.option("--encoding", help="The text encoding, if it is not recognised.")


@main.command()
@click.argument("truth", type=FILE)
@click.argument("found", type=FILE)
@click.option("--truth-column", metavar="NAME", help="The column of TRUTH that holds the classes.")
@click.option("--found-column", metavar="NAME", help="The column of FOUND that holds the clusters.")
@click.option("--lines", is_flag=True, help="Each line of both files lists one cluster's items.")
@click.option(
    "--items",
    type=click.IntRange(1, 10**8),
    metavar="N",
    help="Items in all, if some are in neither file.",
)
@click.option("--data", type=FILE, help="The numbers, in the order of TRUTH, for silhouettes.")
@click.option("--metric", metavar="NAME", help="The dissimilarity for silhouettes.")
@click.option("--json", "as_json", is_flag=True, help="Print FOUND's scores as JSON.")
@header_option
@encoding_option
def compare(
    truth: Path,
    found: Path,
    truth_column: str | None,
    found_column: str | None,
    items: int | None,
    data: Path | None,
    metric: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score the clusters in FOUND against the classes in TRUTH.

    Each file has a column of labels joined by ; or |, or columns of 0 and 1. Items are matched by
    an id column, or else by row order.
    """
    from openends import metrics
    from openends.datasets.covers import align, read_cover
    from openends.datasets.points import read_points

    files = []
    for path, column, side in ((truth, truth_column, "truth"), (found, found_column, "found")):
        try:
            files.append(read_cover(path, column, **reading))
        except Fixable as error:
            if error.setting != "column":
                raise
            raise ValueError(f"{error} Use --{side}-column or --lines.") from error
    classes, clusters, notes = align(files[0], files[1], items)
    scores = metrics.compare(classes, clusters)
    if data:
        points = read_points(data, header=reading["header"], encoding=reading["encoding"])
        points, metric = points.under(metric)
        scores["silhouette"] = metrics.silhouette(points.X, clusters, metric)
        scores["silhouette_of_truth"] = metrics.silhouette(points.X, classes, metric)
    if as_json:
        for note in notes:
            click.echo(note, err=True)
        click.echo(json.dumps(scores, indent=2))
        return
    n = classes.shape[0]
    say(f"{n:,} items, {classes.shape[1]:,} classes, {clusters.shape[1]:,} clusters", bold=True)
    for note in notes:
        say(note)
    table(["Measure", "Score"], [(name, f"{score:.4f}") for name, score in scores.items()], [1])
    baseline = metrics.average_f1(classes, [set(range(n))], n_items=n)
    say(f"Putting everything in every cluster gives an average_f1 of {baseline:.4f}.")
