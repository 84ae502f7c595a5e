"""A small client of MediaWiki's Action API."""

import json
import re
import threading
import time
import weakref
from contextlib import suppress
from functools import partial
from itertools import chain, zip_longest
from string import capwords
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import httpx

from aurora_cot.core.errors import InputError
from aurora_cot.documents import blocks_of, passages_of
from aurora_cot.knowledge import wiki
from aurora_cot.knowledge.source import SourceFailed
from aurora_cot.knowledge.terms import without_operators
from aurora_cot.knowledge.wiki import PAGES_A_TERM, Page, Search, Wiki
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.runtime.loopback import is_loopback
from aurora_cot.runtime.retry_after import retry_after
from aurora_cot.text.words import keywords

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
MOST_REQUESTS = 4

_TIMEOUT = httpx.Timeout(10, connect=3, pool=wiki.DEADLINE)
_AT_ONCE = 3  # Wikimedia's rule
_LARGEST_REPLY = 10_000_000
_HITS = "20"  # the most openings that one reply holds
_MOST_REDIRECTS = 3

_WHOLE = {"prop": "extracts", "explaintext": "1"}
_OPENINGS = {
    "prop": "info|pageprops|extracts",
    "inprop": "url",
    "ppprop": "disambiguation",
    "redirects": "1",
    "explaintext": "1",
    "exintro": "1",
}
_RENDERED = {"action": "parse", "prop": "text", "disableeditsection": "1", "disabletoc": "1"}
_AS_JSON = {"format": "json", "formatversion": "2"}
_SITE = {"action": "query", "meta": "siteinfo"}

Json = dict[str, Any]


class _NotTheApi(SourceFailed):
    pass


class MediaWiki(Wiki):
    """Its HTTP client is sync, because an async one could not be shared between event loops."""

    def __init__(self, name: str, url: str) -> None:
        self._endpoints = _endpoints(url)
        super().__init__(name, urlsplit(url).hostname or "")
        self._lock = threading.Lock()
        self._client: httpx.Client | None = None

    async def look_up(self, search: Search) -> None:
        """One request gives the openings of many pages, but the whole text of only one."""
        if not search.terms + search.spare_terms:
            return
        if len(self._endpoints) > 1:
            await self._find_endpoint(search)
        named = await self._by_title(search, search.terms + search.spare_terms)
        hits = {term: named[term] for term in search.terms}
        self._take(search, *hits.values())
        left = MOST_REQUESTS - 1
        for term in [term for term in search.terms if not hits[term]][: left - 1]:
            hits[term] = await self._by_words(search, term)
            self._take(search, *hits.values())
            left -= 1
        if not any(hits.values()) and search.spare_terms:
            hits = {term: named[term] for term in search.spare_terms}
            if not any(hits.values()):
                hits[search.spare_terms[0]] = await self._by_words(search, search.spare_terms[0])
                left -= 1
            self._take(search, *hits.values())
        ranked = {hit["title"]: hit for tier in zip_longest(*hits.values()) for hit in tier if hit}
        for place, hit in enumerate(ranked.values()):
            # Without the TextExtracts extension there was no opening to make do with.
            if place < left or "extract" not in hit:
                await self._read(search, hit)
        for term in [term for term in hits if named[term]][: max(left - len(ranked), 0)]:
            others = await self._by_words(search, term)
            self._take(search, [hit for hit in others if hit["title"] not in ranked][:1])

    async def _by_title(self, search: Search, terms: list[str]) -> dict[str, list[Json]]:
        """For each term, the article of that name, in whatever case and number, or nothing."""
        spellings = {term: _spellings(term) for term in terms}
        titles = dict.fromkeys(title for tried in spellings.values() for title in tried)
        asked = {"titles": "|".join(titles), **_OPENINGS}
        reply = await self._query(search, asked) if titles else {}
        moves = {
            m["from"]: m["to"] for kind in ("normalized", "redirects") for m in reply.get(kind, [])
        }
        articles = {hit["title"]: hit for hit in _articles(reply)}

        def resolved(title: str) -> str:
            for _ in range(_MOST_REDIRECTS):
                title = moves.get(title, title)
            return title

        return {
            term: [articles[title] for title in map(resolved, tried) if title in articles][:1]
            for term, tried in spellings.items()
        }

    async def _by_words(self, search: Search, term: str) -> list[Json]:
        if not (words := without_operators(term)):
            return []
        asked = {"generator": "search", "gsrsearch": words, "gsrwhat": "text", "gsrlimit": _HITS}
        hits = _articles(await self._query(search, asked | _OPENINGS))
        # Without CirrusSearch the hits come in no useful order, so the title decides.
        wanted = set(keywords(term))
        hits.sort(key=lambda hit: (-len(wanted & set(keywords(hit["title"]))), hit.get("index", 0)))
        return hits[:PAGES_A_TERM]

    def _take(self, search: Search, *hits: list[Json]) -> None:
        """Keeps their openings, in case no request is left to read them whole."""
        for hit in chain(*hits):
            if (page := self._page(hit, hit.get("extract", ""))).is_article:
                search.found.setdefault(page.title, page)

    async def _read(self, search: Search, hit: Json) -> None:
        title = hit["title"]
        if "extract" in hit:
            pages = (await self._query(search, {"titles": title, **_WHOLE})).get("pages", [])
            text = "".join(page.get("extract", "") for page in pages if page["title"] == title)
        else:
            reply = await self._ask(search, self._endpoints[0], {"page": title, **_RENDERED})
            text = await in_thread(lambda: _as_extract(reply["parse"]["text"]))
        if (page := self._page(hit, text)).is_article:
            search.found[title] = page

    def _page(self, hit: Json, text: str) -> Page:
        url = hit.get("fullurl", "")
        if not url.startswith(("https://", "http://")):
            url = urljoin(self._endpoints[0], "index.php?" + urlencode({"title": hit["title"]}))
        return Page(hit["title"], url, text)

    async def _find_endpoint(self, search: Search) -> None:
        for endpoint in self._endpoints:
            with suppress(_NotTheApi):
                if "query" in await self._ask(search, endpoint, _SITE):
                    self._endpoints = [endpoint]
                    return
        self.rest("no MediaWiki API was found there; give the address of its api.php")

    async def _query(self, search: Search, parameters: dict[str, str]) -> Json:
        reply = await self._ask(search, self._endpoints[0], {"action": "query", **parameters})
        return dict(reply.get("query", {}))

    async def _ask(self, search: Search, endpoint: str, parameters: dict[str, str]) -> Json:
        fetch = partial(self._get, endpoint, parameters)
        return dict(await self.request(search, [endpoint, parameters], fetch))

    def _get(self, endpoint: str, parameters: dict[str, str]) -> Json:
        try:
            reply = json.loads(self._download(endpoint, parameters | _AS_JSON))
        except httpx.PoolTimeout:
            raise SourceFailed("too many questions were waiting for it") from None
        except httpx.HTTPError as error:
            self.rest(f"it cannot be reached ({type(error).__name__})")
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise _NotTheApi("its reply was not that of a MediaWiki API")
        if error_object := reply.get("error"):
            details = error_object if isinstance(error_object, dict) else {"info": error_object}
            said = " ".join(f"{details.get('code', '')} ({details.get('info', '')!s:.200})".split())
            if details.get("code") == "ratelimited":
                self.back_off(f"it reported the error {said}; {wiki.advice()}")
            if details.get("code") == "maxlag":
                self.back_off(f"it reported the error {said}")
            raise SourceFailed(f"it reported the error {said}")
        return reply

    def _download(self, endpoint: str, parameters: dict[str, str]) -> bytearray:
        give_up = time.monotonic() + wiki.DEADLINE
        body = bytearray()
        with self._http().stream("GET", endpoint, params=parameters) as response:
            self._check_status(response)
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _LARGEST_REPLY or time.monotonic() > give_up:
                    raise SourceFailed("its reply was too long")
        return body

    def _check_status(self, response: httpx.Response) -> None:
        status = response.status_code
        cause = f"it answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status == 429:
            self.back_off(f"{cause}; {wiki.advice()}", retry_after(response.headers))
        if status == 503:
            self.back_off(cause, retry_after(response.headers))
        if status == 404:
            raise _NotTheApi(f"{cause}; give the address of its api.php")
        if status == 403:
            raise SourceFailed(f"{cause}; it may want a contact address in AURORA_WIKI_CONTACT")
        if not response.is_success:
            raise SourceFailed(cause)

    def _http(self) -> httpx.Client:
        # Made on first use, because making one reads the certificate store.
        with self._lock:
            if self._client is None:
                local = is_loopback(urlsplit(self._endpoints[0]).hostname)
                self._client = httpx.Client(
                    headers={"User-Agent": wiki.user_agent()},
                    timeout=_TIMEOUT,
                    limits=httpx.Limits(max_connections=_AT_ONCE),
                    follow_redirects=True,
                    trust_env=not local,
                )
                weakref.finalize(self, self._client.close)
            return self._client


def _endpoints(url: str) -> list[str]:
    """Where the API may be, given its own address, the site's or a page's."""
    if "@" in url.split("/")[2]:
        raise InputError("A wiki's URL must not hold a user name or password; leave them out.")
    try:
        parts = urlsplit(url)
        valid = bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"The source {url!r} is not a valid URL; give one such as {WIKIPEDIA}.")
    site = f"{parts.scheme}://{parts.netloc}"
    if parts.path.rstrip("/").endswith("/api.php"):
        return [site + parts.path.rstrip("/")]
    folder = parts.path.partition("/index.php")[0].rstrip("/")
    above = folder.partition("/wiki/")[0]
    places = [f"{above}/w", above, folder, "/w", ""]
    return [f"{site}{place}/api.php" for place in dict.fromkeys(places)]


def _spellings(term: str) -> list[str]:
    """Titles are exact in all but their first letter. Some characters cannot be in one."""
    title = " ".join(re.sub(r"[|#<>\[\]{}\x00-\x1f]", " ", term).split())
    forms = [title, title[:-1]] if title.endswith("s") else [title]
    cased = (spelling for form in forms for spelling in (form, form.lower(), capwords(form)))
    return list(dict.fromkeys(text[0].upper() + text[1:] for text in cased if text))


def _articles(reply: Json) -> list[Json]:
    return [
        hit
        for hit in reply.get("pages", [])
        if hit.get("ns") == 0
        and not {"missing", "invalid", "disambiguation"} & {*hit, *hit.get("pageprops", {})}
        and Page(hit["title"], "", hit.get("extract") or hit["title"]).is_article
    ]


def _as_extract(html: str) -> str:
    pieces = passages_of(blocks_of(html, ".html"))
    return "\n".join(f"== {p.heading} ==\n{p.text}" if p.heading else p.text for p in pieces)
