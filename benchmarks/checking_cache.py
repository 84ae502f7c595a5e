"""Keeps what the encoders read on disk, so that a stopped run goes on and a new fit is cheap."""

import json
import pickle
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from aurora_cot.models import embedder
from aurora_cot.verifiers import entailment, fit


class Cache:
    """Once made, it stands in for both encoders."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        self._db.execute("pragma journal_mode = wal")
        self._db.execute("pragma synchronous = off")
        self._db.execute("create table if not exists kept (key text primary key, value blob)")
        self._embed = embedder.embed
        embedder.embed, entailment.read = self.embed, self.read

    def embed(self, texts: Sequence[str]) -> Any:
        return np.array([self._kept(text, lambda t: self._embed([t])[0]) for text in texts])

    def read(self, pairs: Sequence[entailment.Pair], probe: fit.Layers = ()) -> Any:
        probe = probe or fit.shipped()["probe"]
        return [entailment.probed(*self.raw(pair)[:2], probe) for pair in pairs]

    def raw(self, pair: entailment.Pair) -> Any:
        """Its logits, and its hypothesis's states and offsets."""
        return self._kept(pair, _read)

    def _kept(self, given: Any, compute: Any) -> Any:
        key = json.dumps(given)
        if row := self._db.execute("select value from kept where key = ?", [key]).fetchone():
            return pickle.loads(row[0])
        value = compute(given)
        self._db.execute("insert or replace into kept values (?, ?)", [key, pickle.dumps(value)])
        return value


def _read(pair: entailment.Pair) -> Any:
    [raw] = entailment.ENCODER.read([pair], entailment.LAYERS)
    places = zip(raw.tokens.offsets, raw.tokens.sequence_ids, strict=True)
    offsets = [span for span, part in places if part == 1]
    return raw.logits, entailment.hypothesis_states(raw).astype(np.float16), offsets
