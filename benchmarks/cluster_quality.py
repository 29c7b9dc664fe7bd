"""How well openends.cluster recovers the classes that people gave."""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measure import DATA, table
from planted import planted
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize, scale

from openends import metrics
from openends.cluster import NEOKMeans, NEOKMedoids, OverlappingNMF, RandomClusters
from openends.text import TfidfEncoder, load_encoder

METRICS = ("chebyshev", "cityblock", "cosine", "euclidean", "hamming", "matching", "russellrao")
# The F1 column of the Table 2 of Kerstens: NMF, random, then neo-k-medoids under each metric.
PUBLISHED = {
    "plots": (0.23, 0.11, 0.19, 0.23, 0.19, 0.23, 0.20, 0.20, 0.20),
    "titles": (0.19, 0.11, 0.20, 0.19, 0.20, 0.19, 0.20, 0.19, 0.19),
    "toxic": (0.49, 0.30, 0.44, 0.45, 0.44, 0.45, 0.45, 0.45, 0.45),
}
NUMERIC = ("emotions", "scene", "yeast")


def coded(path: Path) -> tuple[list[str], np.ndarray]:
    rows = pd.read_csv(path, keep_default_na=False, dtype=str)
    classes = rows["codes"].str.get_dummies("|").drop(columns="", errors="ignore")
    return rows["answer"].tolist(), classes.to_numpy(bool)


def numeric(options: argparse.Namespace, name: str) -> tuple[np.ndarray, np.ndarray]:
    with np.load(options.data / "numeric" / f"{name}.npz") as arrays:
        return scale(arrays["X"].astype(float)), arrays["Y"]


def settings(truth: np.ndarray) -> tuple[int, float, float]:
    """The k, α and β that describe the classes, as the papers set them."""
    n, k = truth.shape
    beta = np.mean(~truth.any(axis=1))
    return k, max(truth.sum() / n - 1, -beta), beta


def neighbourhoods(vectors: np.ndarray) -> np.ndarray:
    """Where three steps among each text's 100 nearest lead, seen from 1,200 texts."""
    graph = kneighbors_graph(normalize(vectors - vectors.mean(axis=0)), 100, include_self=True)
    graph = (graph + graph.T).astype(np.float32)
    degrees = np.asarray(graph.sum(axis=1)) ** -0.5
    graph = graph.multiply(degrees).multiply(degrees.T).tocsr()
    seen_from = np.random.default_rng(0).permutation(len(vectors))[:1200]
    return normalize(graph @ (graph @ graph[:, seen_from].toarray()))


def reproduced(texts: list[str], truth: np.ndarray, starts: int) -> Iterator[list]:
    """The rows of the paper's table: F1, purity, and the silhouettes of clusters and classes."""
    terms = TfidfEncoder((1, 4), min_df=0.001, stop_words=False, stem=False).fit_transform(texts)

    def scores(found: np.ndarray) -> list[float]:
        return [metrics.average_f1(truth, found), metrics.purity(truth, found)]

    yield ["NMF", *scores(OverlappingNMF(*settings(truth)).fit(terms).memberships_), "", ""]
    rows = np.arange(len(texts))[:, None]
    draws = [RandomClusters(*settings(truth), seed).fit(rows).memberships_ for seed in range(50)]
    yield ["Random, mean of 50", *np.mean(list(map(scores, draws)), axis=0), "", ""]
    for metric in METRICS:
        D = metrics.dissimilarities(terms, metric=metric)
        model = NEOKMedoids(*settings(truth), "precomputed", method="paper", n_init=starts)
        found = model.fit(D).memberships_
        widths = (metrics.silhouette(D, c, "precomputed", "clusters") for c in (found, truth))
        yield [f"Algorithm 1, {metric}", *scores(found), *widths]


def semantic(texts: list[str], truth: np.ndarray, encoder: str) -> Iterator[tuple[str, np.ndarray]]:
    vectors = load_encoder(encoder).encode(texts)
    centred, walks = normalize(vectors - vectors.mean(axis=0)), neighbourhoods(vectors)
    for name, model, X in (
        ("NEOKMedoids, vectors", NEOKMedoids(*settings(truth), "cosine"), centred),
        ("NEOKMedoids, neighbourhoods", NEOKMedoids(*settings(truth), "cosine"), walks),
        ("NEOKMeans, neighbourhoods", NEOKMeans(*settings(truth)), walks),
        ("OverlappingNMF, neighbourhoods", OverlappingNMF(*settings(truth)), walks),
    ):
        yield f"Ours: {name}", model.fit(X).memberships_
    yield "Everything in every cluster", np.ones_like(truth)
    guesses = cross_val_predict(Ridge(3), vectors, truth / truth.std(axis=0) ** 0.5)
    yield "Supervised: ridge, 5-fold", guesses >= np.sort(guesses, axis=None)[-truth.sum()]


def paper(options: argparse.Namespace) -> None:
    """Table 2 of the neo-k-medoids paper: published, reproduced, and with semantic vectors."""

    def rows(name: str) -> Iterator[list]:
        texts, truth = coded(options.data / "paper" / f"{name}.csv")
        ours = reproduced(texts, truth, options.starts)
        for (method, *scores), f1 in zip(ours, PUBLISHED[name], strict=True):
            yield [method, f"{f1:.2f}", *scores]
        for method, found in semantic(texts, truth, options.encoder):
            scores = [metrics.average_f1(truth, found), metrics.purity(truth, found)]
            yield [method, "", *scores, "", ""]

    columns = "Published F1", "F1", "Purity", "Cluster silhouette", "Class silhouette"
    for name in PUBLISHED:
        table([name.title(), *columns], rows(name))


def kmeans(options: argparse.Namespace) -> None:
    """NEOKMeans on standardised columns, with the classes' k and α, over ten seeds."""

    def row(name: str) -> list:
        X, truth = numeric(options, name)
        found = (NEOKMeans(*settings(truth), seed).fit(X).memberships_ for seed in range(10))
        scores = [metrics.average_f1(truth, members) for members in found]
        everything = metrics.average_f1(truth, np.ones_like(truth))
        return [name, float(np.mean(scores)), f"{min(scores):.3f} to {max(scores):.3f}", everything]

    table(["Data", "F1", "Range", "Everything in every cluster"], map(row, NUMERIC))


def auto(options: argparse.Namespace) -> None:
    """Mean absolute errors of the estimates, and the F1 that NEOKMeans reaches with them."""
    rng = np.random.default_rng(1)
    draws = [
        (
            rng.choice([2, 10, 50, 200]),
            rng.integers(2, 16),
            rng.choice([0, 0.1, 0.3]),
            rng.choice([0, 0.02, 0.1]),
        )
        for _ in range(40)
    ]
    encoder = load_encoder(options.encoder)
    surveys = map(coded, sorted((options.data / "surveys").glob("*.csv")))
    groups = {
        "Planted (40)": (planted(1500, *draw, seed) for seed, draw in enumerate(draws, 100)),
        "Numeric (3)": (numeric(options, name) for name in NUMERIC),
        "Surveys (10)": ((encoder.encode(texts), truth) for texts, truth in surveys),
    }

    def errors(X: np.ndarray, truth: np.ndarray) -> list[list[float]]:
        k, alpha, beta = settings(truth)
        estimates = ((k, "sqrt", "sigma"), (k, "auto", "auto"), ("auto", "auto", "auto"))
        return [
            [
                abs(model.n_clusters_ - k) / k,
                abs(model.alpha_ - alpha),
                abs(model.beta_ - beta),
                metrics.matched_f1(truth, model.memberships_),
            ]
            for model in (NEOKMeans(*values).fit(X) for values in estimates)
        ]

    def rows() -> Iterator[list]:
        for group, sets in groups.items():
            means = np.mean([errors(X, truth) for X, truth in sets], axis=0)
            names = "√k − 1 and μ + 3σ", "auto α and β", "auto k, α and β"
            for name, (k, *rest) in zip(names, means, strict=True):
                yield [group, name, f"{k:.0%}" if "k," in name else "given", *rest]

    table(["Data", "Estimates", "Error in k", "Error in α", "Error in β", "Matched F1"], rows())


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    parts = {part.__name__: part for part in (paper, kmeans, auto)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--encoder", default="english")
    parser.add_argument("--starts", type=int, default=3, help="of Algorithm 1; the paper took 250")
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments)
