"""A user's LangChain retriever as a source."""

import asyncio
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import Runnable
from pydantic import BaseModel

from aurora_cot.knowledge.given import passages_in
from aurora_cot.knowledge.source import Candidate, Haul, Query, SourceFailed
from aurora_cot.runtime.concurrency import caller_is_blocking, in_thread
from aurora_cot.storage.digest import digest

DEADLINE = 30.0
_LONGEST_DOCUMENT = 200_000


class Retriever:
    def __init__(self, runnable: Runnable[str, Any]) -> None:
        self.name = runnable.get_name()
        self.identity = digest([self.name, _outline(runnable)])
        """Tells apart two retrievers of one class, as far as what they were given does."""
        self._runnable = runnable

    async def search(self, query: Query) -> Haul:
        try:
            async with asyncio.timeout(DEADLINE):
                found = await self._ask(query)
        except TimeoutError:
            raise SourceFailed(f"it did not answer in time (at most {DEADLINE:g} s)") from None
        is_list = isinstance(found, list | tuple)
        if not (is_list and all(isinstance(item, Document | str) for item in found)):
            raise SourceFailed("it must return a list of Documents")
        return Haul(await in_thread(lambda: [c for item in found for c in self._candidates(item)]))

    async def _ask(self, query: Query) -> Any:
        if caller_is_blocking():
            return await in_thread(lambda: self._runnable.invoke(query.question, query.config))
        return await self._runnable.ainvoke(query.question, query.config)

    def _candidates(self, item: Document | str) -> Iterator[Candidate]:
        document = Document(item) if isinstance(item, str) else item
        text = document.page_content[:_LONGEST_DOCUMENT]
        passages = passages_in(document.model_copy(update={"page_content": text}), self.name)
        return (Candidate(passage, lead=place == 0) for place, passage in enumerate(passages))


def _outline(value: object, depth: int = 4) -> object:
    """The plain data in an object, the same in every process. Of the rest, only its class."""
    match value:
        case str() | int() | float() | None:
            return value
        case Document():
            return value.page_content
        case list() | tuple() if depth:
            return [_outline(item, depth - 1) for item in value]
        case Mapping() if depth:
            return {k: _outline(v, depth - 1) for k, v in value.items() if isinstance(k, str)}
        case BaseModel():
            given = {name: getattr(value, name, None) for name in value.model_fields_set}
            return [type(value).__name__, _outline(given, depth)]
    return type(value).__name__
