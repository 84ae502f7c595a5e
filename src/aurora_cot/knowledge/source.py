"""What every kind of source is asked, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from langchain_core.runnables import RunnableConfig

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.state import Passage
from aurora_cot.knowledge.keywords import KeywordIndex
from aurora_cot.models.embedder import Vectors


class SourceFailed(AuroraError):
    """Its message is the cause, as a clause: "it answered 403 Forbidden"."""


@dataclass(frozen=True)
class Query:
    question: str
    terms: Sequence[str]
    config: RunnableConfig
    limit: int


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    score: float | None = None
    """On the scale of `ranking.score`, from a source that has ranked its own passages."""
    lead: bool = False
    """Whether it opens its page or document, and so is worth a look whatever its words."""


@dataclass(frozen=True)
class Collection:
    """Passages in reading order, in which names can be followed and documents read whole."""

    passages: Sequence[Passage]
    words: KeywordIndex
    vectors: Vectors | None = None


@dataclass(frozen=True)
class Haul:
    candidates: list[Candidate] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lost: bool = False
    collection: Collection | None = None
    """All that the source holds, where the candidates are only a shortlist."""


class Source(Protocol):
    name: str

    async def search(self, query: Query) -> Haul: ...


def document_of(passage: Passage) -> tuple[str, ...]:
    """Equal for the passages of one document."""
    return passage["source"], passage["title"]


def heading_of(passage: Passage) -> str:
    """The headings that a passage stands under, as "Leave > Sick days", or nothing."""
    numbered = "page" in passage or "slide" in passage
    return passage.get("heading") or ("" if numbered else passage.get("location", ""))


def identity(passage: Passage) -> tuple[str, ...]:
    """The same sentence under "Kettle" and under "Toaster" states two facts."""
    parts = passage["title"], heading_of(passage), passage["text"]
    return tuple(" ".join(part.casefold().split()) for part in parts)


def opens(passages: Sequence[Passage], row: int) -> bool:
    """Whether it is the first passage of its document."""
    return row == 0 or document_of(passages[row - 1]) != document_of(passages[row])
