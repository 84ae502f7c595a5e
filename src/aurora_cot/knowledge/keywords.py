"""Finds the texts that hold a question's keywords."""

import math
import re
import sqlite3
import threading
import unicodedata
import weakref
from collections.abc import Sequence
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from aurora_cot.text.words import WORD, keywords

_CODE = re.compile(r"(?=.*\d)(?:(?=.*[a-z])(?!\d+(?:st|nd|rd|th|s|am|pm|-[a-z]{3,})$).{3,}|.{5,})")


class KeywordIndex:
    """Stemmed full-text search over texts held in memory. Threads may share one."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(text, content='', tokenize='porter unicode61')"
        )
        self._db.executemany(
            "INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(map(_searchable, texts))
        )

    def overlap(self, question: str) -> NDArray[np.float64]:
        """The `shares`, plus up to 1 for a code such as a part number, which no embedder knows."""
        codes = np.zeros(self._size)
        for word in filter(_CODE.fullmatch, keywords(question)):
            rows = self.holding(word)
            codes[rows] = np.maximum(codes[rows], self._rarity(rows) / math.log(2 + self._size))
        return self.shares(question) + codes

    def shares(self, question: str, *, besides: str = "") -> NDArray[np.float64]:
        """For each text, the share of the question's keywords in it, the rare ones counting most.

        Unlike BM25 this has the same scale in every collection, so rankings can be merged. Keywords
        that the text `besides` holds are left out.
        """
        words = keywords(question)
        if besides:
            words = list(filterfalse(KeywordIndex([besides]).holding, words))
        shares, total = np.zeros(self._size), 0.0
        for rows in map(self.holding, words):
            shares[rows] += self._rarity(rows)
            total += self._rarity(rows)
        return shares / (total or 1)

    def _rarity(self, rows: list[int]) -> float:
        return math.log(1 + (self._size + 1) / (len(rows) + 1))

    def holding(self, word: str) -> list[int]:
        """The rows that hold a word or a phrase, which must have no quotation mark."""
        match = f'"{word}" OR "{_run_together(word)}"'
        with self._lock:
            rows = self._db.execute("SELECT rowid FROM texts WHERE texts MATCH ?", [match])
            return [row for (row,) in rows]


def _searchable(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    joined = [_run_together(word) for word in WORD.findall(text) if not word.isalnum()]
    return " ".join([text, *joined])


def _run_together(word: str) -> str:
    """People type XK204B for XK-204/B, and email for e-mail; but 1.5 is not 15."""
    return re.sub(r"[-/._]", "", word) if any(map(str.isalpha, word)) else word
