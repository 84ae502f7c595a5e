"""Texts as vectors, and the search among them. Everything here blocks."""

import os
import sys
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aurora_cot.core.errors import InputError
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


class SearchEmbedder:
    """What searches documents. Vectors are comparable only if their embedders' names are equal."""

    name = NAME

    @property
    def dimensions(self) -> int:
        return DIMENSIONS

    def passages(self, texts: Sequence[str]) -> Vectors:
        return embed(texts)

    def queries(self, texts: Sequence[str]) -> Vectors:
        return embed(texts)


class _UsersEmbedder(SearchEmbedder):
    """Any model of sentence-transformers, with the prompts that it declares for each side."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: Any = None
        self._lock = threading.Lock()  # its tokenizer is not safe to share between threads

    @property
    def dimensions(self) -> int:
        return int(self.queries([""]).shape[1])

    def passages(self, texts: Sequence[str]) -> Vectors:
        return self._encode("encode_document", texts)

    def queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode("encode_query", texts)

    def _encode(self, method: str, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self.dimensions), dtype=np.float32)
        with self._lock:
            self._model = self._model or self._load()
            encode = getattr(self._model, method)
            rows = encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)

    def _load(self) -> Any:
        from sentence_transformers import SentenceTransformer

        try:
            return SentenceTransformer(self.name)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InputError(
                f"AURORA_EMBEDDER names {self.name!r}, which cannot be loaded ({cause}); give a "
                "sentence-transformers model of the Hugging Face hub, or its folder."
            ) from error


def for_search() -> SearchEmbedder:
    """The model named in AURORA_EMBEDDER, or else ours. Nothing is loaded until it is used."""
    name = os.environ.get("AURORA_EMBEDDER", "").strip() or NAME
    if name == NAME:
        return SearchEmbedder()
    if not find_spec("sentence_transformers"):
        raise InputError(
            'AURORA_EMBEDDER needs sentence-transformers: pip install ".[embedder]", or unset it.'
        )
    # The same relative path may be another model in another working folder.
    path = os.path.expanduser(name)  # noqa: PTH111 (Path's raises on an unknown user)
    return _users(os.path.realpath(path) if os.path.isdir(path) else name)  # noqa: PTH112


_users = cache(_UsersEmbedder)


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
