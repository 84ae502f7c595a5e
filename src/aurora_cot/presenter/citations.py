"""Where a passage came from, and which passages a reply cites."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any, NamedTuple
from urllib.parse import quote

from aurora_cot.verifiers.marks import without_citations


class Citation(NamedTuple):
    name: str
    location: str
    link: str | None

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.name, self.location)))


class Source(NamedTuple):
    number: int | None
    """That of its mark in the reply, if it has one."""
    place: Citation
    quotes: list[str]


def citation(passage: Mapping[str, Any]) -> Citation:
    source, location = passage["source"], passage.get("location", "")
    if link := web_link(source):
        return Citation(passage["title"] or source, location, link)
    path = PureWindowsPath(source)  # which reads either kind of slash
    name = passage.get("file") or (path.name if path.root else source)
    return Citation(name or passage["title"], location, None)


def web_link(source: str) -> str | None:
    """The source as an address that is safe to link to, if it is one."""
    if not re.fullmatch(r"https?://[^\s/]\S*", source, re.IGNORECASE):
        return None
    return quote(source, safe="%/:?#@!$&'()*+,;=[]", errors="replace")


def sources(result: Mapping[str, Any], text: str, listed: str) -> Iterator[Source]:
    """The passages that the text marks, and the others that the reply's own list names."""
    marked = without_citations(text)[1]
    claims = result.get("answer_claims") or ()
    quoted = [
        *result["grounded_in"],
        *(c["passage"] | {"quote": c["quote"]} for c in claims if c["passage"]),
    ]
    for passage in result["knowledge"]["passages"]:
        place, number = citation(passage), passage.get("number")
        if number in marked:
            quotes = (each.get("quote") for each in quoted if each.get("number") == number)
            yield Source(number, place, [*dict.fromkeys(filter(None, quotes))] or [passage["text"]])
        elif result["grounded_in"]:
            if any(each["text"] == passage["text"] for each in result["grounded_in"]):
                yield Source(None, place, [])
        elif listed and (passage["source"] in listed or place.name in listed):
            yield Source(None, place, [])
