"""How alike and how rare words are, from the embedding model's vocabulary. No network is run."""

import math
import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np

from aurora_cot.models import embedder
from aurora_cot.models.embedder import Vectors
from aurora_cot.models.encoders.files import published

# The vocabulary lists whole words from here on, the most frequent first.
_FIRST_WORD = 1995
_lock = threading.Lock()


@lru_cache(maxsize=16384)
def vector(word: str) -> Vectors:
    pieces, table = _look_up(word)
    row: Vectors = table[pieces].sum(axis=0)
    return row / np.float32(np.linalg.norm(row) or 1)


@lru_cache(maxsize=65536)
def rarity(word: str) -> float:
    """Near 0 for "the", and 1 for a word that the vocabulary lacks."""
    pieces, table = _look_up(word)
    if len(pieces) != 1 or pieces[0] <= _FIRST_WORD:
        return 1.0
    return math.log(pieces[0] - _FIRST_WORD) / math.log(len(table))


def _look_up(word: str) -> tuple[list[int], Vectors]:
    with _lock:
        tokenizer, table = _vocabulary()
        return tokenizer.encode(word, add_special_tokens=False).ids, table


@cache
def _vocabulary() -> tuple[Any, Vectors]:
    from safetensors import safe_open
    from tokenizers import Tokenizer

    folder = published(embedder.NAME)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    with safe_open(folder / "model.safetensors", "np") as weights:
        table = weights.get_tensor("embeddings.word_embeddings.weight")
    return tokenizer, table - table.mean(axis=0)
