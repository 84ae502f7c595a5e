"""A run's sources: read from their names, asked together, and merged."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from langchain_core.runnables import Runnable, RunnableConfig

from aurora_cot.core.errors import InputError
from aurora_cot.core.state import Passage
from aurora_cot.knowledge.documents import Folder
from aurora_cot.knowledge.mediawiki import WIKIPEDIA, MediaWiki
from aurora_cot.knowledge.retriever import Retriever
from aurora_cot.knowledge.search import Findings, Search
from aurora_cot.knowledge.source import Query, Source
from aurora_cot.knowledge.wiki import Wiki
from aurora_cot.knowledge.wikipedia_package import WikipediaPackage
from aurora_cot.models import embedder
from aurora_cot.runtime import progress
from aurora_cot.storage.digest import digest

Given = Runnable[str, Any] | str | os.PathLike[str]

_CHOICES = "none, wikipedia, wikipedia-package, a MediaWiki's http(s) URL or a folder"
_REMEMBERED = 5_000


class Sources:
    """Threads and event loops may share one. Making one uses no network and loads no model."""

    def __init__(self, sources: Sequence[Given] = ()) -> None:
        given = [sources] if isinstance(sources, Runnable | str | os.PathLike) else sources
        self._sources: list[Source] = []
        for source in filter(None, map(_open, given)):
            if isinstance(source, Retriever) or all(source.name != s.name for s in self._sources):
                self._sources.append(source)
        self._own = [source for source in self._sources if not isinstance(source, Wiki)]
        self._folders = [source for source in self._sources if isinstance(source, Folder)]
        self.names = [source.name for source in self._sources]
        self.identities = [s.identity if isinstance(s, Retriever) else s.name for s in self._own]
        self.has_wiki = len(self._own) < len(self._sources)
        self.has_own = bool(self._own)
        self.has_folder = bool(self._folders)
        self._vectors: dict[str, embedder.Vectors] = {}

    def __bool__(self) -> bool:
        return bool(self._sources)

    async def gather(
        self,
        question: str,
        terms: Sequence[str],
        config: RunnableConfig,
        *,
        limit: int,
        wikis: bool = True,
        documents: Sequence[Passage] = (),
        known: Sequence[Passage] = (),
        research: bool = False,
        short: int = 0,
    ) -> Findings:
        """Wikis are searched for the terms, the rest for the question. A failure is a warning.

        Args:
            documents: The question's own, searched beside the sources.
            known: What earlier searches found. New passages are numbered on from these.
            research: Follow names, and read whole what a request such as a summary names.
            short: `documents` of up to so many words in all are read whole, whatever the limit.
        """
        query = Query(question, terms, config, limit)
        search = Search(query, self._sources if wikis else self._own, documents, known, self._embed)
        return await search.run(research=research, short=short)

    @property
    def unread(self) -> dict[str, str]:
        """The files that the last search of each folder could not read, each with the cause."""
        return {name: cause for folder in self._folders for name, cause in folder.unread.items()}

    def held(self) -> list[Passage] | None:
        """All the user's own passages, in reading order, unless a retriever has some. It blocks."""
        if len(self._folders) < len(self._own):
            return None
        return [passage for folder in self._folders for passage in folder.refresh().passages]

    def prepare(self) -> None:
        """Load the embedder and bring each folder's index up to date. It blocks."""
        if self:
            embedder.embed(["ready"])
        for folder in self._folders:
            for warning in folder.refresh().warnings:
                progress.notice(warning)

    def _embed(self, texts: Sequence[str]) -> embedder.Vectors:
        """Remembers its vectors, since further hops and questions meet the same passages."""
        if len(self._vectors) > _REMEMBERED:
            self._vectors = {}
        vectors, keys = self._vectors, [digest(text) for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
        if new:
            vectors.update(zip(new, embedder.embed(list(new.values())), strict=True))
        return np.array([vectors[key] for key in keys])


def _open(given: Given) -> Source | None:
    if isinstance(given, Runnable):
        return Retriever(given)
    if isinstance(given, str):
        name = given.strip()
        if name.lower() == "none":
            return None
        if name.lower() == "wikipedia":
            return MediaWiki("wikipedia", WIKIPEDIA)
        if name.lower() == "wikipedia-package":
            return WikipediaPackage("wikipedia-package")
        if name.lower().startswith(("http://", "https://")):
            return MediaWiki(name.partition("?")[0], name)
    elif not isinstance(given, os.PathLike):
        raise InputError(
            f"A source cannot be a {type(given).__name__}; give a LangChain retriever, {_CHOICES}."
        )
    path = os.path.expanduser(given)  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        return Folder(Path(path).resolve())
    if os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"The source {path!r} is a file; give the folder that holds it.")
    raise InputError(f"There is no source or folder named {path!r}; give {_CHOICES}.")
