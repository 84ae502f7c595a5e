"""Texts as vectors, and the search among them. Everything here blocks."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aurora_cot.models.encoders import Encoder

NAME = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 384

Vectors = NDArray[np.float32]

# In floats, and cut where sentence-transformers cuts, so that the two give the same vectors.
ENCODER = Encoder(NAME, most_tokens=256)


def embed(texts: Sequence[str]) -> Vectors:
    """One row of unit length for each text. The first call loads the model."""
    if not texts:
        return np.empty((0, DIMENSIONS), dtype=np.float32)
    rows = np.stack([reading.pooled for reading in ENCODER.read(texts)])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def nearest(vectors: Vectors, queries: Vectors, k: int) -> tuple[Vectors, NDArray[np.int64]]:
    """For each query, the inner products and row numbers of its k best vectors, best first.

    With fewer than k vectors, all of them.
    """
    k = min(k, len(vectors))
    if k == 0:
        return np.empty((len(queries), 0), np.float32), np.empty((len(queries), 0), np.int64)
    faiss = _faiss()
    scores, rows = faiss.knn(queries, vectors, k, metric=faiss.METRIC_INNER_PRODUCT)
    return scores, rows


def _faiss() -> Any:
    if sys.platform == "darwin":
        # The wheels of FAISS, scikit-learn and torch each bring an OpenMP runtime. The second to
        # start aborts the process unless allowed, and FAISS crashes once it starts threads
        # (faiss-wheels#73).
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")

    import faiss

    if sys.platform == "darwin":
        faiss.omp_set_num_threads(1)  # on every call, because it binds only the calling thread
    return faiss
