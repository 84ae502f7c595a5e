"""Wikipedia through langchain-community's retriever, and so through the `wikipedia` package."""

import json
import threading
import warnings
from functools import partial
from importlib import import_module
from typing import Any

from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig

from aurora_cot.knowledge import wiki
from aurora_cot.knowledge.source import SourceFailed
from aurora_cot.knowledge.terms import without_operators
from aurora_cot.knowledge.wiki import Page, Search, Wiki

_REQUESTS_A_PAGE = 3


class WikipediaPackage(Wiki):
    def __init__(self, name: str) -> None:
        super().__init__(name, "en.wikipedia.org")
        self._lock = threading.Lock()
        self._retriever: BaseRetriever | None = None
        # With two pages, one term would take most of a minute's requests.
        self._pages = wiki.PAGES_A_TERM if wiki.is_named() else 1

    async def look_up(self, search: Search) -> None:
        for terms in search.terms, search.spare_terms:
            for words in filter(None, map(without_operators, terms)):
                fetch = partial(self._fetch, words, search.query.config)
                requests = 1 + _REQUESTS_A_PAGE * self._pages
                fields = await self.request(search, [words, self._pages], fetch, requests)
                pages = (Page(*page) for page in fields)
                search.found |= {page.title: page for page in pages if page.is_article}
            if search.found:
                return

    def _fetch(self, words: str, config: RunnableConfig) -> list[list[str]]:
        from wikipedia import WikipediaException

        try:
            documents = self._load().invoke(words, config)
        except json.JSONDecodeError:
            # The package reads every reply as JSON, whatever its status.
            cause = "its reply was not JSON, which usually means 403 or 429 (too many requests)"
            self.back_off(f"{cause}; {wiki.advice()}")
        except OSError as error:
            self.rest(f"it cannot be reached ({type(error).__name__})")
        except WikipediaException as error:
            raise SourceFailed(f"it reported the error {error.args[0]!r:.200}") from error
        except KeyError as error:
            if error.args != ("query",):
                raise
            return []
        return [[d.metadata["title"], d.metadata["source"], d.page_content] for d in documents]

    def _load(self) -> BaseRetriever:
        with self._lock:
            if self._retriever is None:
                self._retriever = _retriever(self._pages)
            return self._retriever


def _retriever(pages: int) -> BaseRetriever:
    with warnings.catch_warnings():  # imported only now, since it is slow
        warnings.filterwarnings("ignore", "`langchain-community` is being sunset")
        from langchain_community.retrievers.wikipedia import WikipediaRetriever
    retriever = WikipediaRetriever(
        wiki_client=None, top_k_results=pages, doc_content_chars_max=wiki.LONGEST_PAGE
    )
    # The package keeps its settings in globals, and making a retriever resets it to plain HTTP.
    package: Any = import_module("wikipedia.wikipedia")
    package.API_URL = package.API_URL.replace("http://en.wikipedia.", "https://en.wikipedia.")
    package.set_user_agent(wiki.user_agent())
    return retriever
