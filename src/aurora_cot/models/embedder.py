"""Texts as vectors, and the search among them. Everything here blocks."""

import os
import sys
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aurora_cot.core.errors import AuroraError
from aurora_cot.models import loading
from aurora_cot.models.embedded import warm
from aurora_cot.runtime import progress

NAME = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 384

Vectors = NDArray[np.float32]

# The repository holds the same weights in several other formats.
_FILES = (
    "1_Pooling/config.json",
    "config.json",
    "model.safetensors",
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)

# The tokenizer is not safe to share between threads, and one call already uses every core.
_lock = threading.Lock()


def embed(texts: Sequence[str]) -> Vectors:
    """One row of unit length for each text. The first call loads the model."""
    if not texts:
        return np.empty((0, DIMENSIONS), dtype=np.float32)
    return warm.call(_encode, _download(), list(texts))


def _encode(folder: Path, texts: list[str]) -> Vectors:
    with _lock:
        rows = _model(folder).encode(texts, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(rows, dtype=np.float32)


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
        # The wheels of FAISS and torch each bring an OpenMP runtime. The second to start aborts
        # the process unless allowed, torch crashes if FAISS came first (pytorch#149201), and
        # FAISS crashes once it starts threads (faiss-wheels#73).
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
        import torch  # noqa: F401

    import faiss

    if sys.platform == "darwin":
        faiss.omp_set_num_threads(1)  # on every call, because it binds only the calling thread
    return faiss


@cache
def _model(folder: Path) -> Any:
    with loading.quietly(folder, "embedding"):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(str(folder), device="cpu", local_files_only=True)


@cache
def _download() -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    paths = [try_to_load_from_cache(NAME, file) for file in _FILES]
    if not all(isinstance(path, str) for path in paths):
        progress.notice(f"Downloading the embedding model {NAME} (91 MB), once.")
        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            paths = [hf_hub_download(NAME, file) for file in _FILES]
        except Exception as error:
            raise AuroraError(
                f"Cannot download the embedding model {NAME} ({type(error).__name__}); check the "
                "connection to Hugging Face and the free disk space, then run `aurora prepare`."
            ) from error
    return Path(str(paths[-1])).parent
