"""A folder of the user's documents as a source."""

import atexit
import threading
import time
from contextlib import closing
from contextvars import copy_context
from pathlib import Path

import numpy as np

from aurora_cot.knowledge import ranking
from aurora_cot.knowledge.documents import index
from aurora_cot.knowledge.documents.listing import list_documents
from aurora_cot.knowledge.documents.snapshot import Snapshot
from aurora_cot.knowledge.source import Candidate, Collection, Haul, Query, opens
from aurora_cot.models import embedder
from aurora_cot.runtime.concurrency import in_thread

PATIENCE = 5.0
"""For how many seconds after a change is noticed questions wait for it to be indexed."""

_SHORTLIST = 50
_EMBEDDED_AHEAD = 16
_LONGEST_STEP = 5.0


class Folder:
    def __init__(self, root: Path) -> None:
        self.name = str(root)
        self.unread: dict[str, str] = {}
        """Why each file, by its path within the folder, was not read when it was last searched."""
        self._root = root
        self._lock = threading.Lock()
        self._update: _Update | None = None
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
                return update.snapshot

    def _latest(self) -> "_Update":
        """The update for the folder as it stands now."""
        with self._lock:
            listing, last = list_documents(self._root), self._update
            if last is None:
                self._update = _Update(Snapshot(self._root, listing))
            elif last.snapshot.listing != listing or last.error:
                last.stopping = True
                self._update = _Update(last.snapshot.still_true_of(listing), after=last.thread)
            else:
                return last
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
        complete = update.complete  # first, since it may complete meanwhile
        return update.snapshot, complete


class _Update:
    """Brings the index up to date in a thread, so that questions can go on meanwhile."""

    def __init__(self, snapshot: Snapshot, after: threading.Thread | None = None) -> None:
        self.snapshot = snapshot
        """What can be searched now."""
        self.started = time.monotonic()
        self.complete = self.stopping = False
        self.error: BaseException | None = None
        self.thread = threading.Thread(
            target=copy_context().run, args=(self._run, after), daemon=True
        )
        atexit.register(self._stop)
        self.thread.start()

    def wait(self, seconds: float | None = None) -> None:
        self.thread.join(seconds)
        if self.error:
            raise self.error

    def _stop(self) -> None:
        """A thread that is still within the embedder when Python exits aborts the process."""
        self.stopping = True
        self.thread.join(_LONGEST_STEP)

    def _run(self, after: threading.Thread | None) -> None:
        try:
            if after:
                after.join()
            with closing(index.update(self.snapshot.root, self.snapshot.listing)) as steps:
                for snapshot in steps:
                    if self.stopping:
                        return
                    if snapshot:
                        _ = snapshot.words  # built here, so that no question waits for it
                        self.snapshot = snapshot
            self.complete = True
        except BaseException as error:
            self.error = error
        finally:
            atexit.unregister(self._stop)


def _embed_ahead(snapshot: Snapshot, question: str) -> None:
    """Of the passages that await their vectors, those with the question's words get them now."""
    overlap = snapshot.words.overlap(question) * ~snapshot.vectors.any(axis=1)
    if rows := [row for row in np.argsort(-overlap)[:_EMBEDDED_AHEAD].tolist() if overlap[row]]:
        texts = [ranking.in_context(snapshot.passages[row]) for row in rows]
        snapshot.vectors[rows] = embedder.for_search().passages(texts)
