"""The co-clusterers on planted blocks, labelled matrices, social circles and growing input."""

import argparse
import os
import time
import timeit
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from measure import DATA, function, high_water_mib, table
from scipy import sparse
from sklearn.cluster import SpectralCoclustering
from threadpoolctl import threadpool_limits

from openends import cocluster, metrics

SIZES = [1_000, 10_000, 100_000]
METHODS = {
    "Pattern search": lambda k: cocluster.OverlappingPatternSearch(),
    "Pattern search, k given": lambda k: cocluster.OverlappingPatternSearch(n_clusters=k),
    "HBLCoClust": lambda k: cocluster.HBLCoClust(),
    "Trawling": lambda k: cocluster.Trawling(),
    "LSH, k given": cocluster.LSHCoclustering,
    "Cross-associations": lambda k: cocluster.CrossAssociations(),
    "Information, k given": cocluster.InformationTheoreticCoclustering,
    "Block values, k given": cocluster.BlockValueDecomposition,
    "scikit-learn spectral, k given": lambda k: SpectralCoclustering(k, random_state=0),
}


def cpu_time(work, repeats: int) -> float:
    """The least CPU time of a call, which other work on the machine hardly changes."""
    with threadpool_limits(1):  # Idle OpenMP and BLAS threads would spin, and count.
        return min(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1))


def memberships(n: int, k: int, random: np.random.Generator) -> np.ndarray:
    """A tenth of the items are in no block, and about a fifth in two."""
    members = np.eye(k, dtype=bool)[random.integers(k, size=n)]
    members |= np.eye(k, dtype=bool)[random.integers(k, size=n)] & (random.random((n, 1)) < 0.25)
    return members & (random.random((n, 1)) > 0.1)


def planted(data: Path) -> None:
    def scores(method, noise):
        for seed in range(3):
            random = np.random.default_rng(10 + seed)
            rows, columns = memberships(800, 8, random), memberships(400, 8, random)
            X = sparse.csr_array((rows @ columns.T) ^ (random.random((800, 400)) < noise))
            model = method(8).fit(X.astype(float))
            found = model.rows_.T, model.columns_.T
            yield list(map(metrics.overlapping_nmi, (rows, columns), found))

    table(
        ["Overlapping NMI", "Rows, 5% noise", "Columns, 5%", "Rows, 15%", "Columns, 15%"],
        (
            [name, *(x for p in (0.05, 0.15) for x in np.mean([*scores(method, p)], axis=0))]
            for name, method in METHODS.items()
        ),
    )


def matrices(data: Path) -> None:
    def rows():
        for path in sorted(data.glob("matrices/*.npz")):
            X = sparse.csr_array(sparse.load_npz(path), dtype=float)
            X = X[:, X.sum(axis=0) > 0]  # The spectral method fails on an empty row or column.
            truth = np.array(path.with_suffix(".labels.txt").read_text().splitlines())
            X, truth = X[X.sum(axis=1) > 0], truth[X.sum(axis=1) > 0].tolist()
            for name, method in METHODS.items():
                model = method(len(set(truth)))
                seconds = cpu_time(partial(model.fit, X), 2)
                found = model.rows_.T
                is_partition = (found.sum(axis=1) == 1).all()
                yield [
                    path.stem,
                    name,
                    found.shape[1],
                    metrics.purity(truth, found),
                    metrics.nmi(truth, found) if is_partition else "",
                    metrics.overlapping_nmi(truth, found),
                    metrics.pairwise_f(truth, found),
                    float(found.any(axis=1).mean()),
                    f"{1000 * seconds:,.0f} ms",
                ]

    scores = ["Purity", "NMI", "Overlapping NMI", "Pairwise F", "Coverage"]
    table(["Matrix", "Method", "Found", *scores, "CPU time"], rows())


def graphs(data: Path) -> None:
    def cases():
        for path in sorted(data.glob("graphs/*.edges")):
            lines = path.with_suffix(".communities").read_text().splitlines()
            yield path.stem, np.loadtxt(path, int), [set(map(int, line.split())) for line in lines]
        random = np.random.default_rng(10)
        truth = memberships(1000, 20, random)
        linked = random.random((1000, 1000)) < 0.005 + 0.4 * (truth @ truth.T)
        yield "planted", np.argwhere(np.triu(linked, 1)), [set(np.flatnonzero(c)) for c in truth.T]

    methods = {
        "openends": cocluster.find_communities,
        "NetworkX Louvain": lambda e: nx.community.louvain_communities(nx.Graph(e), seed=0),
        "NetworkX label propagation": lambda e: nx.community.label_propagation_communities(
            nx.Graph(e)
        ),
    }

    def rows():
        for graph, edges, truth in cases():
            n, edges = 1 + max(edges.max(), *map(max, truth)), list(map(tuple, edges.tolist()))
            for name, method in methods.items():
                found = list(map(set, method(edges)))
                scores = (
                    metrics.overlapping_nmi(truth, found, v, n_items=n) for v in ("lfk", "mgh")
                )
                seconds = cpu_time(partial(method, edges), 2)
                yield [graph, name, len(found), *scores, f"{seconds:.2f} s"]

    table(["Graph", "Method", "Found", "LFK", "McDaid", "CPU time"], rows())


def fit_at_scale(name: str, n: int) -> float:
    """Seconds for n rows of about 30 ones: 8 blocks over 200 columns, and noise in n / 2."""
    random, warm = np.random.default_rng(0), np.kron(np.eye(8), np.ones((8, 8))) + np.eye(64)[::-1]
    METHODS[name](8).fit(sparse.csr_array(warm))
    inside = memberships(n, 8, random) @ np.repeat(np.eye(8, dtype=bool), 25, axis=1)
    blocks = sparse.csr_array(inside).astype(float)
    blocks.data[random.random(blocks.nnz) < 0.05] = 0
    noise = np.ones(4 * n), (np.arange(4 * n) // 4, random.permutation(4 * n) // 8)
    X = sparse.hstack([blocks, sparse.csr_array(noise)], "csr")
    return cpu_time(lambda: METHODS[name](8).fit(X), 1)


def fit_at_each_scale(name: str) -> list[str]:
    """The sizes rise, so each one sets a new peak of memory."""
    runs = ((fit_at_scale(name, n), high_water_mib(os.getpid())) for n in SIZES)
    return [f"{seconds:.2f} s, {mib:,.0f} MiB" for seconds, mib in runs]


def scale(data: Path) -> None:
    runs = ((name, function(fit_at_each_scale, name, seconds=300)) for name in METHODS)
    table(
        ["CPU time and peak memory", *(f"{n:,} rows" for n in SIZES)],
        ([name, *(run.value or [run.failure] * len(SIZES))] for name, run in runs),
    )


def main() -> None:
    parts = {part.__name__: part for part in (planted, matrices, graphs, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    for name in options.only:
        parts[name](options.data)


if __name__ == "__main__":
    main()
