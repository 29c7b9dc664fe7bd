"""MinHash signatures and near-duplicate search beside datasketch and rensa, from token lists."""

import argparse
import time
from collections import Counter
from pathlib import Path

import datasketch
import numpy as np
import rensa
from measure import DATA, table
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from openends.hashing import MinHasher, WeightedMinHasher, choose_bands, similar_pairs

HASHES, THRESHOLD = 128, 0.8
EQUAL = 192  # Of our hashes give the error of rensa's 128, as the mean over six seeds.
BANDS, ROWS = choose_bands(THRESHOLD, HASHES)


def documents(data: Path, n: int, length: int) -> list[list[str]]:
    """Distinct texts of real words, as often as surveys use them. A fifth are near copies."""
    counts = Counter(w for p in sorted(data.glob("surveys/*.csv")) for w in p.read_text().split())
    words, weights = np.array(list(counts), object), np.array(list(counts.values())) ** 0.8
    random = np.random.default_rng(0)
    chosen = random.choice(len(words), (n, length), p=weights / weights.sum())
    m = n // 5
    kept = random.random((m, length)) > random.uniform(0, 0.2, (m, 1))
    chosen[-m:] = np.where(kept, chosen[:m], chosen[-m:])
    return [" ".join(row).split() for row in words[chosen]]


def jaccard(a: list[str], b: list[str]) -> float:
    return len(set(a) & set(b)) / len(set(a) | set(b))


def verified(docs: list[list[str]], candidates: list[list[int]]) -> list[tuple[int, int]]:
    """The peers give candidates only, so they need this to be as accurate."""
    pairs = ((i, j) for i, others in enumerate(candidates) for j in others if i < j)
    return [(i, j) for i, j in pairs if jaccard(docs[i], docs[j]) >= THRESHOLD]


def datasketch_signatures(docs: list[list[str]]) -> list:
    return datasketch.MinHash.bulk((map(str.encode, doc) for doc in docs), num_perm=HASHES)


def datasketch_search(docs: list[list[str]]) -> list[tuple[int, int]]:
    sketches = datasketch_signatures(docs)
    index = datasketch.MinHashLSH(num_perm=HASHES, params=(BANDS, ROWS))
    for number, sketch in enumerate(sketches):
        index.insert(number, sketch, check_duplication=False)
    return verified(docs, list(map(index.query, sketches)))


def rensa_search(docs: list[list[str]]) -> list[tuple[int, int]]:
    sketches = rensa.RMinHash.from_token_sets(docs, BANDS * ROWS, 0)
    index = rensa.RMinHashLSH(THRESHOLD, BANDS * ROWS, BANDS)
    index.insert_many(sketches)
    return verified(docs, index.query_all(sketches))


LIBRARIES = {  # How to get signatures, how to read them as an array, and how to search.
    "openends": (
        MinHasher(HASHES).fit_transform,
        np.asarray,
        lambda docs: similar_pairs(docs, THRESHOLD)[0].tolist(),
    ),
    f"openends, {EQUAL} hashes": (
        MinHasher(EQUAL).fit_transform,
        np.asarray,
        lambda docs: similar_pairs(docs, THRESHOLD, n_hashes=EQUAL)[0].tolist(),
    ),
    "rensa": (
        lambda docs: rensa.RMinHash.digest_matrix_from_token_sets(docs, HASHES, 0),
        lambda matrix: np.array(matrix.to_rows()),
        rensa_search,
    ),
    "datasketch": (
        datasketch_signatures,
        lambda sketches: np.array([sketch.hashvalues for sketch in sketches]),
        datasketch_search,
    ),
}


def clocks(work, argument, repeats: int) -> np.ndarray:
    """The least CPU time of a call, over all its threads, and its least elapsed time."""
    runs = []
    for _ in range(repeats):
        start = np.array([time.process_time(), time.perf_counter()])
        work(argument)
        runs.append([time.process_time(), time.perf_counter()] - start)
    return np.min(runs, axis=0)


def compare(docs: list[list[str]]):
    m = len(docs) // 5
    planted = [(i, len(docs) - m + i) for i in range(m)]
    exact = np.array([jaccard(docs[i], docs[j]) for i, j in planted])
    wanted = {pair for pair, value in zip(planted, exact, strict=True) if value >= THRESHOLD}
    ours = None
    for name, (sketch, as_array, search) in LIBRARIES.items():
        signatures = as_array(sketch(docs))
        error = np.sqrt(np.mean(((signatures[:m] == signatures[-m:]).mean(axis=1) - exact) ** 2))
        recall = len(wanted.intersection(map(tuple, search(docs)))) / len(wanted)
        repeats = 1 if name == "datasketch" else 7
        times = np.array([t for f in (sketch, search) for t in clocks(f, docs, repeats)])
        ours = times if ours is None else ours
        cells = [f"{t:.3f} s ({t / o:.1f}×)" for t, o in zip(times, ours, strict=True)]
        size = f"{len(docs):,} × {len(docs[0])}"
        yield [size, name, *cells[:2], float(error), *cells[2:], recall]


def compare_weighted(data: Path):
    lines = (data / "surveys" / "nhs_feedback.csv").read_text().splitlines()[:1000]
    histograms = np.random.default_rng(0).integers(1, 100, (200, 1000))
    for name, X in (("word counts", CountVectorizer().fit_transform(lines)), ("dense", histograms)):
        X = sparse.csr_matrix(X, dtype=float)
        peer = datasketch.WeightedMinHashGenerator(X.shape[1], HASHES)
        runs = [WeightedMinHasher(HASHES, method=m).fit_transform for m in ("icws", "red-green")]
        times = (clocks(f, X, 2)[0] for f in (*runs, peer.minhash_many))
        yield [f"{name}, {X.shape[0]:,} × {X.shape[1]:,}", *(f"{t:.3f} s" for t in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    data = parser.parse_args().data
    sizes = [(20_000, 20), (2_000, 500)]
    columns = "Signatures, CPU", "Elapsed", "RMS error", "Search, CPU", "Elapsed", "Recall"
    rows = (row for size in sizes for row in compare(documents(data, *size)))
    table(["Texts × tokens", "Library", *columns], rows)
    table(["Weighted rows, CPU time", "ICWS", "Red-green", "datasketch"], compare_weighted(data))


if __name__ == "__main__":
    main()
