"""A folder of the user's documents as a source."""

import threading
import time
from pathlib import Path

import numpy as np

from aurora_cot.knowledge import ranking
from aurora_cot.knowledge.documents.listing import list_documents
from aurora_cot.knowledge.documents.updating import Snapshot, Update
from aurora_cot.knowledge.source import Candidate, Collection, Haul, Query, opens
from aurora_cot.models import embedder
from aurora_cot.runtime.concurrency import in_thread

PATIENCE = 5.0
"""For how many seconds after a change is noticed questions wait for it to be indexed."""

_SHORTLIST = 50
_EMBEDDED_AHEAD = 16


class Folder:
    def __init__(self, root: Path) -> None:
        self.name = str(root)
        self.unread: dict[str, str] = {}
        """Why each file, by its path within the folder, was not read when it was last searched."""
        self._root = root
        self._lock = threading.Lock()
        self._update: Update | None = None
        self._has_served = False

    async def search(self, query: Query) -> Haul:
        # No deadline: a first use builds the index, and no answer is worth having without it.
        return await in_thread(lambda: self._search(query))

    def refresh(self) -> Snapshot:
        """Take in all the files that were added, changed or deleted. It blocks."""
        while True:
            update = self._latest()
            update.wait()
            if update.complete:
                self._has_served = True
                return update.snapshot()

    def _latest(self) -> Update:
        with self._lock:
            listing = list_documents(self._root)
            if self._update is None or self._update.listing != listing or self._update.error:
                self._update = Update(self._root, listing, self._update)
            return self._update

    def _search(self, query: Query) -> Haul:
        snapshot, complete = self._current()
        self.unread, warnings = snapshot.unread, snapshot.warnings
        if not complete:
            _embed_ahead(snapshot, query.question)
            if not snapshot.pending:
                warnings.append(
                    f"New text in {self._root.name} is still being indexed, "
                    "and was searched by words alone."
                )
        if not snapshot.passages:
            return Haul(warnings=warnings, lost=bool(snapshot.pending))
        most = max(_SHORTLIST, query.limit)
        asked = embedder.for_search().queries([query.question])
        overlap = snapshot.words.overlap(query.question)
        _, by_meaning = embedder.nearest(snapshot.vectors, asked, most)
        rows = np.union1d(by_meaning[0], np.argsort(-overlap, kind="stable")[:most])
        scores = ranking.score(snapshot.vectors[rows] @ asked[0], overlap[rows])
        candidates = [
            Candidate(snapshot.passages[row].copy(), score, opens(snapshot.passages, row))
            for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
            if score >= ranking.UNRELATED
        ]
        collection = Collection(snapshot.passages, snapshot.words, snapshot.vectors)
        return Haul(candidates, warnings, bool(snapshot.pending), collection)

    def _current(self) -> tuple[Snapshot, bool]:
        """What to search, and whether it is complete."""
        if not self._has_served:
            return self.refresh(), True
        update = self._latest()
        update.wait(max(update.started + PATIENCE - time.monotonic(), 0))
        complete = update.complete
        return update.snapshot(), complete


def _embed_ahead(snapshot: Snapshot, question: str) -> None:
    """Of the passages that await their vectors, those with the question's words get them now."""
    overlap = snapshot.words.overlap(question) * ~snapshot.vectors.any(axis=1)
    if rows := [row for row in np.argsort(-overlap)[:_EMBEDDED_AHEAD].tolist() if overlap[row]]:
        texts = [ranking.in_context(snapshot.passages[row]) for row in rows]
        snapshot.vectors[rows] = embedder.for_search().passages(texts)
