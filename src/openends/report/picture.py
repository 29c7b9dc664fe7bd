"""A matrix as a picture, with its rows and columns in the order of their co-clusters."""

import base64
import struct
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

WIDTH, HEIGHT = 900, 640
_COLOUR = bytes([0x2A, 0x8F, 0x86])  # Legible on a light and on a dark page.
_LEAST = 14  # Pixels of the smallest band.
_REST = 0.2  # The most of a side that the members of no co-cluster take.


@dataclass(frozen=True)
class Picture:
    uri: str
    boxes: list[tuple[int, int, int, int]]
    """The left, top, width and height of each co-cluster."""
    width: int = WIDTH
    height: int = HEIGHT


def draw(X: sparse.csr_array, rows: sparse.csr_array, columns: sparse.csr_array) -> Picture:
    """Give each co-cluster a band on both sides. A member of several is drawn in each."""
    X = (X != 0).astype(np.float32)
    down, tops = _pixels(X, rows, columns, HEIGHT)
    across, lefts = _pixels(X.T.tocsr(), columns, rows, WIDTH)
    shade = (down @ X @ across.T).toarray()
    if shade.any():  # Sparse data would be all but white.
        shade = (shade / np.quantile(shade[shade > 0], 0.95)).clip(0, 1) ** 0.7
    boxes = zip(lefts, tops, np.diff(lefts).tolist(), np.diff(tops).tolist(), strict=False)
    return Picture(_png(np.ceil(15 * shade).astype(np.uint8)), list(boxes)[: rows.shape[0]])


def _pixels(
    X: sparse.csr_array, sets: sparse.csr_array, others: sparse.csr_array, length: int
) -> tuple[sparse.csr_array, list[int]]:
    """The weight of each row in each pixel, and the pixels at which the bands start and end."""
    sets = sets.tocsr().astype(np.int64)
    also = sets.T @ np.arange(1, sets.shape[0] + 1) ** 2  # Tells sets of co-clusters apart.
    bands, lengths = [], np.diff(X.indptr)
    for number in range(sets.shape[0]):
        members = sets[[number]].indices
        fill = X[members] @ others[[number]].toarray().ravel()
        order = np.lexsort([-fill, also[members]])
        bands.append((members[order], fill[order] + 0.01))
    shares = [float(len(band)) for band, _ in bands]
    if len(rest := np.flatnonzero((also == 0) & (lengths > 0))):
        bands.append((rest[np.argsort(-lengths[rest], kind="stable")], np.ones(len(rest))))
        shares.append(min(len(rest), sum(shares) * _REST / (1 - _REST)))
    spare = np.cumsum(shares) / sum(shares) * (length - _LEAST * len(bands))
    edges = [0, *(_LEAST * np.arange(1, len(bands) + 1) + spare.round().astype(int)).tolist()]
    parts = []
    for (band, fill), size in zip(bands, np.diff(edges), strict=True):
        steps = np.arange(count := max(2 * len(band), size))
        ends = np.cumsum(fill, dtype=float)  # Else rare words would crowd out the telling ones.
        pixel, row = (
            steps * size // count,
            band[ends.searchsorted((steps + 0.5) / count * ends[-1])],
        )
        weights = 1 / np.bincount(pixel)[pixel]
        parts.append(sparse.csr_array((weights, (pixel, row)), shape=(size, X.shape[0])))
    return sparse.vstack(parts, "csr"), edges


def _png(levels: NDArray[np.uint8]) -> str:
    """A data URI of one colour, in 16 levels of opacity."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", *levels.shape[::-1], 8, 3, 0, 0, 0),
        b"PLTE": _COLOUR * 16,
        b"tRNS": bytes(range(0, 256, 17)),
        b"IDAT": zlib.compress(np.pad(levels, ((0, 0), (1, 0))).tobytes()),
        b"IEND": b"",
    }
    body = b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()
