"""Passages as a person looks them up: a name, a place and a sentence."""

import re
from collections.abc import Sequence

from aurora_cot.core.state import Passage
from aurora_cot.verifiers.sentences import sentence_spans
from aurora_cot.verifiers.terms import terms

_URL = re.compile(r"https?://", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[\\/]|[a-z]:[\\/]|file:", re.IGNORECASE)


def place(passage: Passage) -> str:
    """Such as "policies/leave.pdf, page 3". It never holds an absolute path."""
    source, title = passage["source"], passage["title"]
    if _ABSOLUTE.match(source):
        source = re.split(r"[\\/]", source)[-1]
    if "file" in passage:
        parts = [passage["file"], passage.get("location")]
    elif _URL.match(source):
        parts = [title, passage.get("location"), source]
    else:
        parts = [None if source.endswith(title) else title, source, passage.get("location")]
    return ", ".join(dict.fromkeys(filter(None, parts)))


def cite(passages: Sequence[Passage], claim: str = "") -> list[str]:
    """A line for each passage, with its `quote`, or else the sentence most like the claim."""
    lines = []
    for passage in passages:
        quote = " ".join((passage.get("quote") or closest_sentence(passage, claim)).split())
        lines.append(f"{place(passage)}: “{quote}”" if quote else place(passage))
    return list(dict.fromkeys(lines))


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def closest_sentence(passage: Passage, text: str) -> str:
    """The sentence that shares most terms with the text, or nothing if none shares any."""
    wanted = {term.key for term in terms(text)}
    shared = {s: len(wanted & {term.key for term in terms(s)}) for s in sentences(passage["text"])}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else ""
