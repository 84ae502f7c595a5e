"""Brings a folder's index up to date in a thread, so that questions can go on meanwhile."""

import atexit
import threading
import time
from collections import defaultdict
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path

from aurora_cot.core.state import Passage
from aurora_cot.documents.formats import NOT_READ
from aurora_cot.knowledge.documents import index
from aurora_cot.knowledge.documents.listing import Listing
from aurora_cot.knowledge.keywords import KeywordIndex
from aurora_cot.knowledge.ranking import in_context
from aurora_cot.models import embedder
from aurora_cot.text.passages import printable

_LONGEST_STEP = 5.0
_MOST_NAMED = 20


@dataclass(frozen=True)
class Snapshot:
    """The index in memory, as the folder stood at one moment."""

    root: Path
    listing: Listing
    passages: list[Passage]
    vectors: embedder.Vectors
    words: KeywordIndex
    problems: dict[str, str]
    pending: int

    @classmethod
    def of(cls, root: Path, listing: Listing, indexed: index.Indexed) -> "Snapshot":
        passages, vectors, troubles, pending = indexed
        words = KeywordIndex([in_context(passage) for passage in passages])
        return cls(root, listing, passages, vectors, words, listing.problems | troubles, pending)

    @property
    def unread(self) -> dict[str, str]:
        """Why each file was not read, or not all of it. The likeliest documents come first."""
        others = dict.fromkeys(sorted(self.listing.others), NOT_READ)
        return {printable(name): cause for name, cause in (self.problems | others).items()}

    @property
    def warnings(self) -> list[str]:
        """A visitor may see these, so they hold no absolute path."""
        by_cause = defaultdict(list)
        for name, cause in sorted(self.problems.items()):
            by_cause[cause].append(printable(name))
        warnings = []
        for cause, names in by_cause.items():
            more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
            warnings.append(
                f"Could not read all of {', '.join(names[:_MOST_NAMED])}{more}: {cause}."
            )
        if self.pending:
            warnings.append(
                f"New or changed files in {self.root.name} ({self.pending:,}) are still being "
                "read, and were not searched."
            )
        elif not self.passages:
            warnings.append(
                f"No text was found in {self.root.name}; add PDF, Office, HTML or text files."
            )
        return warnings

    def still_true_of(self, listing: Listing) -> "Snapshot":
        """Without the files that have changed since, whose old text would mislead."""
        kept = {n for n, stamp in listing.stamps.items() if self.listing.stamps.get(n) == stamp}
        names = set(map(printable, kept))
        rows = [row for row, passage in enumerate(self.passages) if passage["file"] in names]
        indexed = index.Indexed(
            [self.passages[row] for row in rows],
            self.vectors[rows],
            {name: problem for name, problem in self.problems.items() if name in kept},
            len(listing.stamps) - len(kept) + self.pending,
        )
        return Snapshot.of(self.root, listing, indexed)


class Update:
    """The work for one state of the folder. It starts at once, and ends that for the last state."""

    def __init__(self, root: Path, listing: Listing, last: "Update | None") -> None:
        self._root = root
        self.listing = listing
        self.started = time.monotonic()
        self.complete = False
        self.error: BaseException | None = None
        self._snapshot: Snapshot | None = last._snapshot if last else None
        self._lock = threading.Lock()
        self._stopping = False
        self._thread = threading.Thread(
            target=copy_context().run, args=(self._run, root, [last] if last else []), daemon=True
        )
        # A thread that is still within the embedder when Python exits aborts the process.
        atexit.register(self._stop, _LONGEST_STEP)
        self._thread.start()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)
        if self.error:
            raise self.error

    def snapshot(self) -> Snapshot:
        """What can be searched now."""
        with self._lock:
            if self._snapshot is None:
                nothing = index.Indexed(
                    [], embedder.for_search().passages([]), {}, len(self.listing.stamps)
                )
                return Snapshot.of(self._root, self.listing, nothing)
            if self._snapshot.listing is not self.listing:
                self._snapshot = self._snapshot.still_true_of(self.listing)
            return self._snapshot

    def _stop(self, seconds: float | None = None) -> None:
        self._stopping = True
        self._thread.join(seconds)

    def _run(self, root: Path, earlier: "list[Update]") -> None:
        try:
            if earlier:
                earlier.pop()._stop()  # popped, so that its snapshot can be freed
            with closing(index.update(root, self.listing.stamps)) as steps:
                for indexed in steps:
                    if self._stopping:
                        return
                    if indexed:
                        snapshot = Snapshot.of(root, self.listing, indexed)
                        with self._lock:
                            self._snapshot = snapshot
            self.complete = True
        except BaseException as error:
            self.error = error
        finally:
            atexit.unregister(self._stop)
