"""What a batch's rows are asked of: a graph, its settings, and the inputs that all rows share."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.core.settings import Settings
from aurora_cot.graph.builder import Graph, dependencies_of
from aurora_cot.graph.wiring import wire
from aurora_cot.knowledge.documents import folder_digest
from aurora_cot.models import embedder
from aurora_cot.nodes.fingerprint import describe
from aurora_cot.nodes.run import Dependencies, Inquiry
from aurora_cot.planning.plan import identification
from aurora_cot.planning.question_types import FALLBACK_TYPE
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.tables import Row, as_list
from aurora_cot.verifiers import entailment

DEFAULT_CONCURRENCY = 4

_FIRST_WAVE = 2


@dataclass(frozen=True)
class Job:
    graph: Graph
    settings: Settings
    """In place of the graph's own."""
    question_type: str | None = None
    instructions: str | None = None
    documents: Sequence[Any] = ()
    """Like the type, these two serve the rows that have none of their own."""
    rows_have_documents: bool = False

    @cached_property
    def deps(self) -> Dependencies:
        return replace(dependencies_of(self.graph), settings=self.settings)

    @property
    def fields(self) -> list[str]:
        """The names at the top of the response format, if there is one."""
        form = self.deps.response_format
        return list(form.schema.get("properties", ())) if form else []

    def unescalated(self) -> "Job":
        """The same, with no stronger model to send doubtful questions to."""
        if not self.deps.escalation:
            return self
        return replace(self, graph=wire(replace(self.deps, escalation=None)))

    def request(self, row: Row) -> dict[str, Any]:
        """The graph's input. It sees no other column of the row, such as a known answer."""
        if not row.question:
            raise InputError("The question is empty.")
        given = {
            "question_type": row.question_type or self.question_type,
            "answer_instructions": row.column("answer_instructions") or self.instructions,
            "question_documents": documents_in(row.column("question_documents") or self.documents),
        }
        return {"question": row.question} | {key: value for key, value in given.items() if value}

    async def invoke(self, request: Any) -> Mapping[str, Any]:
        return await self._unsaved.ainvoke(request, context=self._context)

    def describe(self) -> dict[str, Any]:
        """What decides the answers. It blocks while it reads the pools and the folders."""
        described = describe(self.deps)
        folders = filter(Path.is_absolute, map(Path, described["sources"]))
        documents = {str(root): folder_digest(root) for root in folders}
        return described | {"documents": documents}

    async def start(self) -> None:
        """Load all that is loaded once, so that the first questions are not charged for it."""
        await self.deps.start()
        with suppress(AuroraError):  # each question that meets the fault again will report it
            await in_thread(self._load)

    def concurrency(self) -> int:
        """As many questions as fill the embedded model, which must have started."""
        if (slots := self.deps.model.slots) is None:
            return DEFAULT_CONCURRENCY
        plan = Inquiry.of_type(self.question_type or FALLBACK_TYPE, self.deps).plan
        at_once = min(plan.samples, _FIRST_WAVE) if plan.stop_early else plan.samples
        return math.ceil(slots / at_once)

    @cached_property
    def _unsaved(self) -> Graph:
        """A host's checkpointer would want a thread for each row; the journal is our record."""
        return self.graph.copy({"checkpointer": False})

    @cached_property
    def _context(self) -> Settings:
        return Settings(**unattended(self.settings).model_dump())  # all set, so all overrule

    def _load(self) -> None:
        deps, settings = self.deps, self.settings
        if not self.question_type and identification(settings) == "classifier":
            deps.demos.classifier.classify("Is it ready?")
        if settings.evidence != "never" and (deps.sources.has_own or self.rows_have_documents):
            embedder.embed(["ready"])
            deps.sources.prepare()
            if settings.check is not False and deps.verifier is None:
                entailment.entailment([("It is ready.", "It is ready.")])


def unattended(settings: Settings) -> Settings:
    """Without the pauses for a person."""
    return settings.model_copy(update={"confirm": False, "review_below": 0})


def documents_in(cell: Any) -> list[Any]:
    """A list of documents, which a table's cell holds as JSON, or else the one document."""
    parsed = as_list(cell) if isinstance(cell, str) else None
    items = parsed if isinstance(parsed, list) else [parsed]
    # A list of records with no text, such as a tool's result, is one document of JSON.
    if all(map(_is_document, items)):
        cell = items
    return list(cell) if isinstance(cell, list | tuple) else [cell] if cell else []


def _is_document(item: object) -> bool:
    has_text = isinstance(item, dict) and ("text" in item or "page_content" in item)
    return has_text or isinstance(item, str)
