"""Gives a reader's blocks their headings, leads and footnotes, and puts their marks into words."""

import re
import unicodedata

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import Block
from aurora_cot.documents.footnotes import with_footnotes
from aurora_cot.text.passages import printable

LONGEST_HEADING = 120

_DEEPEST_PATH = 3
_LONGEST_LEAD = 25
_CAPTION = re.compile(r"(?:Table|Exhibit|Schedule) [\dA-Z]")


def placed(blocks: list[Block]) -> list[Block]:
    found: list[Block] = []
    headings: dict[int, str] = {}
    leads: dict[int, str] = {}
    last = Block("")
    for block in with_footnotes(blocks):
        text = _plain(block.text)
        if (block.slide, block.sheet) != (last.slide, last.sheet):
            headings, leads = {}, {}
        elif last.kind in ("item", "row") and block.kind != last.kind:
            leads = {}
        elif block.page != last.page:  # a list goes on over a page, but a footer does not lead it
            leads = {level: lead for level, lead in leads.items() if lead.endswith(":")}
        last = block
        if not text:
            continue
        if block.kind == "heading":
            headings = _above(headings, block.level)
            headings[block.level] = " ".join(text.split())[:LONGEST_HEADING]
        if block.kind in ("heading", "paragraph"):
            lead, leads = "", {-1: _lead(text.rpartition("\n")[2])}
        else:
            leads = _above(leads, block.level)
            lead = "\n".join(filter(None, leads.values()))
            leads[block.level] = _lead(text) if block.kind == "item" else ""
        found.append(
            block._replace(
                text=text,
                lead=lead,
                cells=tuple((_plain(name), _plain(value)) for name, value in block.cells),
                notes=tuple((label, _plain(note)) for label, note in block.notes),
                heading=" > ".join(list(headings.values())[-_DEEPEST_PATH:]),
                sheet=printable(block.sheet),
            )
        )
    return found


def _above(open_levels: dict[int, str], level: int) -> dict[int, str]:
    """A heading or an item closes those of its own level and of deeper ones."""
    return {above: text for above, text in open_levels.items() if above < level}


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFC", printable(marks.in_words(text)))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))


def _lead(line: str) -> str:
    """As much of a line as introduces what follows it. A finished sentence introduces nothing."""
    if line.endswith((":", "：")):
        words = (line.rpartition(". ")[2] if line.split()[_LONGEST_LEAD:] else line).split()
        return "… " * (len(words) > 2 * _LONGEST_LEAD) + " ".join(words[-2 * _LONGEST_LEAD :])
    words = line.split(maxsplit=_LONGEST_LEAD)
    if _CAPTION.match(line):
        return " ".join(words[:_LONGEST_LEAD]) + " …" * (len(words) > _LONGEST_LEAD)
    is_prose = line.endswith((".", "!", ";", ",", "。")) or len(line) > 10 * _LONGEST_LEAD
    return "" if is_prose or words[_LONGEST_LEAD:] or line.isdigit() else line
