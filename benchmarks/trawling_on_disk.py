"""`openends communities` on an edge list that does not fit its memory cap, with planted cores."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from measure import command, table

CHUNK = 2_000_000


def write_graph(path: Path, n_edges: int, n_cores: int) -> list[set[int]]:
    """Five links a node, with skewed degrees on both sides, and cores of 4 to 10 nodes a side."""
    random, n_nodes = np.random.default_rng(0), n_edges // 5
    names, cores, planted = random.permutation(n_nodes), [], []
    for _ in range(n_cores):
        fans, centres = (
            random.choice(n_nodes, random.integers(4, 11), replace=False) for _ in "fc"
        )
        cores.append({*fans, *centres})
        planted += [(fan, centre) for fan in fans for centre in centres]
    starts = range(0, n_edges - len(planted), CHUNK)
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
    with path.open("wb") as file:
        for start, extra in zip(starts, np.array_split(planted, len(starts)), strict=True):
            size = min(CHUNK, starts.stop - start)
            fans = (n_nodes * random.random(size) ** 1.3).astype(int)
            centres = names[(n_nodes * random.random(size) ** 2).astype(int)]
            edges = random.permutation(np.vstack([np.column_stack([fans, centres]), extra]))
            pyarrow.csv.write_csv(pa.table(list(edges.T), ["fan", "centre"]), file, options)
    return cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=50_000_000)
    parser.add_argument("--gib", type=float, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "graph.txt"), Path(folder, "out")
        cores = write_graph(path, options.edges, 1000)
        arguments = ["communities", path, "--directed", "--out", out, "--memory", options.gib]
        run = command([sys.executable, "-m", "openends", *arguments], 3600, options.gib)
        found = []
        if not run.failure:
            nodes = pd.read_csv(out / "nodes.csv", dtype={"clusters": str})
            nodes = nodes.assign(clusters=nodes["clusters"].str.split(";")).explode("clusters")
            found = nodes.groupby("clusters")["id"].agg(set).tolist()
        size = path.stat().st_size
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    exact = sum(core in found for core in cores)
    cpu = run.failure or f"{used.ru_utime + used.ru_stime:.0f} s"
    row = [f"{options.edges:,}", f"{size / 2**20:,.0f} MiB", cpu, run.memory]
    cores_header = "Cores planted", "Found exactly", "Others found"
    table(
        ["Edges", "File", "CPU time", "Peak memory", *cores_header],
        [[*row, *(f"{n:,}" for n in (len(cores), exact, len(found) - exact))]],
    )


if __name__ == "__main__":
    main()
