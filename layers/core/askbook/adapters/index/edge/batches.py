"""Points waiting to be indexed, as NumPy arrays."""

import io
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from pydantic import TypeAdapter

from askbook.models.book import Chunk
from askbook.models.vectors import Point, Sparse

_CHUNKS = TypeAdapter(list[Chunk])


def pack(points: Sequence[Point]) -> bytes:
    file = io.BytesIO()
    np.savez(
        file,
        chunks=np.frombuffer(_CHUNKS.dump_json([point.chunk for point in points]), np.uint8),
        dense=np.array([point.dense for point in points], np.float32),
        terms=np.fromiter(chain.from_iterable(point.sparse.indices for point in points), np.uint32),
        weights=np.fromiter(chain.from_iterable(point.sparse.values for point in points), np.float32),
        bounds=np.cumsum([0, *(len(point.sparse.indices) for point in points)]),
    )
    return file.getvalue()


def unpack(data: bytes) -> list[Point]:
    with np.load(io.BytesIO(data)) as arrays:
        chunks = _CHUNKS.validate_json(arrays["chunks"].tobytes())
        dense, terms, weights, bounds = (arrays[name].tolist() for name in ("dense", "terms", "weights", "bounds"))
    return [
        Point(chunk, vector, Sparse(tuple(terms[start:end]), tuple(weights[start:end])))
        for chunk, vector, (start, end) in zip(chunks, dense, pairwise(bounds), strict=True)
    ]
