"""The vectors of a pool's questions, kept on disk so that only the first use loads the embedder."""

import base64
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from aurora_cot.core.errors import AuroraError
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.models import embedder
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home, write_whole


def pool_vectors(entries: Sequence[PoolEntry]) -> embedder.Vectors:
    """One row for each entry. It blocks."""
    questions = [entry.question for entry in entries]
    name = f"{digest([embedder.NAME, questions])}.base64"
    with suppress(OSError, ValueError):
        stored = bytearray(base64.b64decode((home() / "vectors" / name).read_bytes()))
        return np.frombuffer(stored, np.float32).reshape(len(questions), embedder.DIMENSIONS)
    vectors = embedder.embed(questions)
    with suppress(AuroraError):  # it is only a cache
        write_whole(folder("vectors") / name, base64.b64encode(vectors.tobytes()).decode())
    return vectors
