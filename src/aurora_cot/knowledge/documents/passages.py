"""A file's sections as passages, each of which can be understood alone and knows its place."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, cast

from aurora_cot.core.state import Passage
from aurora_cot.knowledge.documents import marks
from aurora_cot.knowledge.documents.contents import Section
from aurora_cot.knowledge.documents.footnotes import Footnotes
from aurora_cot.knowledge.splitting import DOCUMENT_WORDS, printable, split

_LONGEST_LEAD = 25
_CAPTION = re.compile(r"(?:Table|Exhibit|Schedule) [\dA-Z]")


def cut(sections: list[Section], words: int = DOCUMENT_WORDS) -> list[Section]:
    """One section of plain text for each passage."""
    notes = Footnotes(sections)
    return [
        section._replace(text=plain, heading=heading, sheet=printable(section.sheet))
        for section in notes.sections
        for heading in [_plain(section.heading)]
        for text in _with_leads(split(section.text, words))
        if (plain := _plain(notes.attach(text)))
    ]


def cited(piece: Section, name: str, source: str) -> Passage:
    """`name` is the file's name within its folder."""
    place: dict[str, Any] = {
        key: value for key, value in piece._asdict().items() if value and key != "text"
    }
    numbered = [f"{key} {place[key]}" for key in ("page", "slide", "sheet") if key in place]
    if location := "".join(numbered) or piece.heading:
        place["location"] = location
    title = PurePosixPath(name).stem.replace("_", " ")
    known = {"text": piece.text, "title": title, "source": source, "own": True, "file": name}
    return cast(Passage, known | place)


def _plain(text: str) -> str:
    lines = (" ".join(line.split()) for line in printable(marks.in_words(text)).splitlines())
    return "\n".join(filter(None, lines))


def _with_leads(passages: list[str]) -> Iterator[str]:
    """A passage that opens amid a table or list repeats its caption, or the line that led in."""
    lead = ""
    for passage in passages:
        yield f"{lead}\n{passage}" if lead and passage.startswith(marks.ITEM) else passage
        for line in passage.splitlines():
            if not line.startswith(marks.ITEM):
                lead = _lead(line)


def _lead(line: str) -> str:
    words = line.split()
    if _CAPTION.match(line) and words[_LONGEST_LEAD:]:
        return " ".join([*words[:_LONGEST_LEAD], "…"])
    if line.endswith(":") and words[_LONGEST_LEAD:]:
        line = line.rpartition(". ")[2]
    is_prose = line.endswith((".", "!", ";")) and not _CAPTION.match(line)
    return "" if is_prose or line.split()[_LONGEST_LEAD:] else line
