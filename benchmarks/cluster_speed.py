"""Speed of openends.cluster and openends.metrics, beside their peers.

With NUMBA_NUM_THREADS=1, everything runs on one thread and times are processor seconds, which
other work on the machine hardly moves.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from answers import distinct_answers
from measure import DATA, command, function, table
from planted import planted
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances
from threadpoolctl import threadpool_limits

from openends import metrics
from openends.cluster import NEOKMeans, NEOKMedoids
from openends.text import load_encoder

ONE_THREAD = os.environ.get("NUMBA_NUM_THREADS") == "1"
clock = time.process_time if ONE_THREAD else time.perf_counter


def timed(work):
    with threadpool_limits(1 if ONE_THREAD else None):
        start = clock()
        result = work()
        return clock() - start, result


def shortest(work) -> float:
    return min(timed(work)[0] for _ in range(3))


def text_vectors(options: argparse.Namespace, count: int) -> np.ndarray:
    return load_encoder("english").encode(distinct_answers(options.data / "surveys", count))


def paper(options: argparse.Namespace) -> None:
    """The tuned solver against the best of 100 starts of the paper's method."""
    X = np.load(options.data / "numeric" / "emotions.npz")["X"]
    cases = [
        ("emotions, k = 6", (X - X.mean(axis=0)) / X.std(axis=0), (6, 1108 / 593 - 1, 0)),
        ("5,000 text vectors, k = 20", text_vectors(options, 5000), (20, 0.3, 0.05, "cosine")),
    ]

    def rows() -> Iterator[list]:
        for name, X, settings in cases:
            tuned = [NEOKMedoids(*settings, random_state=seed).fit(X) for seed in range(10)]
            fast = np.median([shortest(partial(model.fit, X)) for model in tuned])
            slow, model = timed(partial(NEOKMedoids(*settings, method="paper", n_init=100).fit, X))
            worst = max(one.inertia_ for one in tuned)
            yield [
                name,
                f"{model.inertia_:.1f}",
                f"{slow:.2f} s",
                f"{worst:.1f}",
                f"{fast:.4f} s",
                f"{slow / fast:.0f}×",
            ]

    table(["Data", "Paper: J", "Time", "Tuned: J, worst of 10 seeds", "Time", "Sooner"], rows())


def pam(options: argparse.Namespace) -> None:
    """Plain k-medoids against FasterPAM, which from vectors must first compute its matrix."""
    import kmedoids

    fasterpam = partial(kmedoids.fasterpam, n_cpu=1 if ONE_THREAD else -1)

    def from_vectors(X, k, metric, seed):
        return fasterpam(pairwise_distances(X, metric=metric), k, random_state=seed)

    def race(name, ours, theirs, seeds) -> list:
        pairs = [[timed(partial(work, seed)) for work in (ours, theirs)] for seed in range(seeds)]
        own, peer = zip(*pairs, strict=True)
        fast, slow = (np.median([seconds for seconds, _ in runs]) for runs in (own, peer))
        loss = np.mean([m.inertia_ for _, m in own]) / np.mean([r.loss for _, r in peer]) - 1
        return [name, f"{slow:.3f} s", f"{fast:.3f} s", f"{slow / fast:.1f}×", f"{loss:+.2%}"]

    def rows() -> Iterator[list]:
        texts = text_vectors(options, 5000)
        NEOKMedoids(5).fit(texts)
        for n, k in ((1000, 10), (5000, 10), (5000, 100)):
            D = pairwise_distances(texts[:n], metric="cosine")
            yield race(
                f"Matrix of {n:,} texts, k = {k}",
                lambda seed, D=D, k=k: NEOKMedoids(k, 0, 0, "precomputed", seed).fit(D),
                lambda seed, D=D, k=k: fasterpam(D, k, random_state=seed),
                7,
            )
        for features, k, metric in ((16, 20, "euclidean"), (384, 50, "cosine")):
            X, _ = planted(20_000, features, 30, 0.2, 0.02, gap=6)
            yield race(
                f"20,000 × {features}, {metric}, k = {k}",
                lambda seed, X=X, k=k, metric=metric: NEOKMedoids(k, 0, 0, metric, seed).fit(X),
                partial(from_vectors, X, k, metric),
                2,
            )

    table(["Input", "FasterPAM", "NEOKMedoids", "Faster", "Loss against it"], rows())


def kmeans(options: argparse.Namespace) -> None:
    """Iterations from the same centres, with α = 0.2 and β = 0.02. On noise, none ends early."""

    def rows() -> Iterator[list]:
        for n, features, k in (
            (20_000, 384, 50),
            (50_000, 100, 50),
            (100_000, 32, 20),
            (100_000, 8, 10),
        ):
            X = np.random.default_rng(0).normal(size=(n, features)).astype(np.float32)
            each = []
            for make in (partial(KMeans, k), partial(NEOKMeans, k, 0.2, 0.02)):
                short, long = (make(init=X[:k], n_init=1, max_iter=m, tol=0) for m in (1, 51))
                times = [shortest(partial(model.fit, X)) for model in (short, long)]
                each.append((times[1] - times[0]) / (long.n_iter_ - short.n_iter_))
            cells = (f"{seconds * 1000:.1f} ms" for seconds in each)
            yield [f"{n:,} × {features}, k = {k}", *cells, f"{each[1] / each[0]:.2f}"]

    table(["Input", "KMeans", "NEOKMeans", "Ratio"], rows())


def fit_medoids(n: int) -> float:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 384), np.float32)
    X += rng.standard_normal((50, 384), np.float32)[np.arange(n) % 50] / 2
    NEOKMedoids(5, 0.2, 0.02, "cosine").fit(X[:100])
    return timed(partial(NEOKMedoids(50, 0.2, 0.02, "cosine").fit, X))[0]


def score_covers(n: int) -> float:
    truth, found = np.random.default_rng(0).random((2, n, 50), np.float32) < 0.04
    metrics.compare(truth[:100], found[:100])
    return timed(partial(metrics.compare, truth, found))[0]


def scale(options: argparse.Namespace) -> None:
    """Time, and the whole process's peak memory, at two sizes."""
    jobs = [(f"NEOKMedoids, {n:,} × 384, k = 50", fit_medoids, n) for n in (10_000, 100_000)]
    jobs += [
        (f"All measures, {n:,} items in 2 of 50 clusters", score_covers, n) for n in (10**5, 10**6)
    ]
    runs = ((name, function(work, n)) for name, work, n in jobs)
    table(
        ["Job", "Time", "Memory"],
        ([name, run.failure or f"{run.value:.2f} s", run.memory] for name, run in runs),
    )


FIRST_FIT = f"""
import time, numpy as np
from openends.cluster import NEOKMedoids
X = np.random.default_rng(0).random((1000, 384), np.float32)
start = time.{clock.__name__}()
NEOKMedoids(20, 0.2, 0.05, "cosine").fit(X, sample_weight=X[:, 0])
print(time.{clock.__name__}() - start)
"""


def cold(options: argparse.Namespace) -> None:
    """The first fit of a process, with and without compiled kernels on disk."""
    with tempfile.TemporaryDirectory() as cache:
        runs = [
            command([sys.executable, "-c", FIRST_FIT], env={"NUMBA_CACHE_DIR": cache}) for _ in "ab"
        ]
    table(
        ["First fit after installing", "In a later process"],
        [[f"{float(run.value):.2f} s" for run in runs]],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (paper, pam, kmeans, scale, cold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments)
