"""DeBERTa's tokenizer, without the tree of its 128,000 pieces, which takes 100 MB to hold.

A text is cut by the library as ever, but from only the pieces that occur in it. No other piece
could have been chosen, so the tokens are the same.
"""

from typing import Any, NamedTuple

import numpy as np
import orjson
from tokenizers import Tokenizer
from tokenizers.models import Unigram


class Tokens(NamedTuple):
    """Those fields of the library's `Encoding` that a reading needs."""

    ids: list[int]
    type_ids: list[int]
    offsets: list[tuple[int, int]]
    sequence_ids: list[int | None]


class LightUnigram:
    def __init__(self, described: dict[str, Any], most_tokens: int) -> None:
        """`described` is the content of a tokenizer.json."""
        model = described["model"]
        pieces = model["vocab"]
        self._most_tokens = most_tokens
        self._unknown = model["unk_id"]
        self._ids = {piece: number for number, (piece, _) in enumerate(pieces)}
        self._scores = np.array([score for _, score in pieces])
        self._longest = max(map(len, self._ids))
        # The control tokens keep their numbers, and the worst piece sets what an unknown one costs.
        always = [*pieces[: self._unknown + 1], pieces[self._scores.argmin()]]
        self._always = dict(always)
        self._ids |= {added["content"]: added["id"] for added in described["added_tokens"]}
        # Knowing next to no pieces, this one gives back each normalised word whole.
        bare = described | {"model": model | {"vocab": always[:-1]}, "truncation": None}
        self._bare = Tokenizer.from_buffer(orjson.dumps(bare | {"padding": None}))

    def encode(
        self, sequence: str, pair: str | None = None, add_special_tokens: bool = True
    ) -> Tokens:
        tokenizer = self._for_words(set(self._bare.encode(sequence, pair).tokens))
        found = tokenizer.encode(sequence, pair, add_special_tokens=add_special_tokens)
        ids = [self._ids[tokenizer.id_to_token(number)] for number in found.ids]
        return Tokens(ids, found.type_ids, found.offsets, found.sequence_ids)

    def _for_words(self, words: set[str]) -> Tokenizer:
        parts = (
            word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
        )
        numbers = {part: self._ids[part] for part in parts if part in self._ids}
        scores = {part: self._scores[n] for part, n in numbers.items() if n < len(self._scores)}
        tokenizer = Tokenizer(Unigram(list((self._always | scores).items()), self._unknown, False))
        tokenizer.normalizer = self._bare.normalizer
        tokenizer.pre_tokenizer = self._bare.pre_tokenizer
        tokenizer.post_processor = self._bare.post_processor
        tokenizer.add_special_tokens(list(self._bare.get_added_tokens_decoder().values()))
        tokenizer.enable_truncation(self._most_tokens)
        return tokenizer
