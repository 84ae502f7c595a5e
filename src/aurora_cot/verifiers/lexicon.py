"""A text's words, and how alike and how rare they are by the embedding model's vocabulary."""

import math
import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from aurora_cot.models import embedder
from aurora_cot.models.embedder import Vectors
from aurora_cot.models.encoders.files import published
from aurora_cot.text.words import keywords, terms
from aurora_cot.verifiers.fit import Array

Words = Mapping[str, str]
"""Each term, in order, with a spelling of it."""

# The vocabulary lists whole words from here on, the most frequent first.
_FIRST_WORD = 1995
# Words count as alike between these two cosines.
_UNRELATED, _SYNONYMS = 0.2, 0.65
_LETTER_A = re.compile(r"(?<=[a-z] )A\b")  # in "Zone A" it is no article
_JOINTS = str.maketrans("-/_.", "    ")


@lru_cache(maxsize=8192)
def words_of(text: str) -> Words:
    text = _LETTER_A.sub("AA", text.translate(_JOINTS))
    spelt = {found[0]: word for word in keywords(text) if len(found := terms(word)) == 1}
    return {term: spelt.get(term, term) for term in terms(text)}


def names_in(sentence: str) -> set[str]:
    """The terms that have a capital, though they do not open it."""
    return set(terms(" ".join(word for word in sentence.split()[1:] if word[0].isupper())))


def likeness(wanted: Words, offered: Words) -> Array:
    """For each wanted word: 1 if it is offered, and less if a word like it is."""
    if not wanted or not offered:
        return np.zeros(len(wanted))
    cosines = _vectors(tuple(wanted.values())) @ _vectors(tuple(offered.values())).T
    alike = ((cosines.max(axis=1) - _UNRELATED) / (_SYNONYMS - _UNRELATED)).clip(0, 0.9)
    return np.where([term in offered for term in wanted], 1.0, alike)


def weights(words: Words) -> Array:
    return np.array([rarity(word) ** 2 for word in words.values()])


@lru_cache(maxsize=65536)
def rarity(word: str) -> float:
    """Near 0 for "the", and 1 for a word that the vocabulary lacks."""
    pieces = _pieces(word)
    if len(pieces) != 1 or pieces[0] <= _FIRST_WORD:
        return 1.0
    return math.log(pieces[0] - _FIRST_WORD) / math.log(len(_table()))


@lru_cache(maxsize=512)
def _vectors(words: Collection[str]) -> Vectors:
    return np.array([_vector(word) for word in words])


@lru_cache(maxsize=16384)
def _vector(word: str) -> Vectors:
    row: Vectors = _table()[_pieces(word)].sum(axis=0)
    # In another script the pieces are letters, and G4 is not like G6.
    return row / np.float32(np.linalg.norm(row) or 1) * (word.isascii() and word.isalpha())


def _pieces(word: str) -> list[int]:
    tokenizer, _ = embedder.ENCODER.load()
    return list(tokenizer.encode(word, add_special_tokens=False).ids)


@cache
def _table() -> Any:
    from safetensors import safe_open

    # Read, not mapped, and centred in place: each copy of the table takes 47 MB.
    file = published(embedder.NAME) / "model.safetensors"
    with safe_open(file, "np", backend="pread") as tensors:
        table = tensors.get_tensor("embeddings.word_embeddings.weight")
    table -= table.mean(axis=0)
    return table


@lru_cache(maxsize=8192)
def meaning(text: str) -> Vectors:
    """Its embedding, kept because each claim is set against the same sentences."""
    return np.asarray(embedder.embed([text])[0])
