"""A folder's index in memory, as it stood at one moment."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from aurora_cot.core.state import Passage
from aurora_cot.documents.formats import NOT_READ
from aurora_cot.knowledge.documents.listing import Listing
from aurora_cot.knowledge.keywords import KeywordIndex
from aurora_cot.knowledge.ranking import in_context
from aurora_cot.models.embedder import Vectors
from aurora_cot.text.passages import printable

_MOST_NAMED = 20


@dataclass(frozen=True)
class Snapshot:
    root: Path
    listing: Listing
    files: dict[str, str] = field(default_factory=dict)
    """Those that have been read, each with why some of it was left out, or else with ""."""
    passages: list[Passage] = field(default_factory=list)
    vectors: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """A row of zeros stands for a passage that is not embedded yet."""

    @cached_property
    def words(self) -> KeywordIndex:
        return KeywordIndex([in_context(passage) for passage in self.passages])

    @property
    def pending(self) -> int:
        """How many files are still to be read."""
        return len(self.listing.stamps) - len(self.files)

    @cached_property
    def problems(self) -> dict[str, str]:
        causes = self.listing.problems | self.files
        return {printable(name): cause for name, cause in causes.items() if cause}

    @property
    def unread(self) -> dict[str, str]:
        """Why each file was not read, or not all of it. The likeliest documents come first."""
        return self.problems | dict.fromkeys(map(printable, sorted(self.listing.others)), NOT_READ)

    @property
    def warnings(self) -> list[str]:
        """A visitor may see these, so they hold no absolute path."""
        by_cause = defaultdict(list)
        for name, cause in sorted(self.problems.items()):
            by_cause[cause].append(name)
        warnings = []
        for cause, names in by_cause.items():
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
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
        then, now = self.listing.stamps, listing.stamps
        files = {name: cause for name, cause in self.files.items() if then[name] == now.get(name)}
        names = set(map(printable, files))
        rows = [row for row, passage in enumerate(self.passages) if passage["file"] in names]
        passages = [self.passages[row] for row in rows]
        return Snapshot(self.root, listing, files, passages, self.vectors[rows])
