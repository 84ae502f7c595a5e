"""Passages as a person looks them up: a name, a place and a sentence."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from aurora_cot.core.state import Passage
from aurora_cot.knowledge.injection import without_orders
from aurora_cot.text.passages import printable
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import terms

_PLACES = ("file", "page", "slide", "sheet", "heading")
_LONGEST_NOTE, _MOST_NOTES = 120, 12


def place(passage: Passage) -> str:
    """Such as "policies/leave.pdf, page 3". It never holds an absolute path."""
    source, title = passage["source"], passage["title"]
    if PureWindowsPath(source).anchor or source.lower().startswith("file:"):
        source = PureWindowsPath(source).name
    if "file" in passage:
        parts = [passage["file"], passage.get("location")]
    elif source.lower().startswith(("http://", "https://")):
        parts = [title, passage.get("location"), source]
    else:
        parts = [None if source.endswith(title) else title, source, passage.get("location")]
    return ", ".join(dict.fromkeys(filter(None, parts)))


def label(passage: Passage) -> str:
    """What a passage is about, less a file's name that its heading repeats."""
    title, heading = passage["title"], passage.get("heading") or passage.get("location", "")
    named = terms(title.replace("_", " "))
    repeated = 2 * len(set(named).intersection(terms(heading))) > len(named)
    adds_a_figure = any(term.isdigit() and term not in heading for term in named)
    parts = [heading] if repeated and not adds_a_figure else [title, heading]
    return printable(", ".join(filter(None, parts)))


def stated(passage: Passage) -> list[str]:
    """What its document says of itself, such as "status: superseded"."""
    notes = (
        without_orders(printable(f"{name}: {value}"))
        for name, value in passage.get("metadata", {}).items()
        if isinstance(value, str | int | float) and name not in _PLACES
    )
    return [note for note in notes if 0 < len(note) <= _LONGEST_NOTE][:_MOST_NOTES]


def cite(passages: Sequence[Passage], claim: str = "") -> list[str]:
    """A line for each passage, with its `quote`, or else the sentence most like the claim."""
    lines = []
    for passage in passages:
        quote = " ".join((passage.get("quote") or closest_sentence(passage, claim)).split())
        lines.append(f"{place(passage)}: “{quote}”" if quote else place(passage))
    return lines


def closest_sentence(passage: Passage, text: str) -> str:
    """The sentence that shares most terms with the text, or nothing if none shares any."""
    wanted = set(terms(text))
    shared = {each: len(wanted.intersection(terms(each))) for each in sentences(passage["text"])}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else ""
