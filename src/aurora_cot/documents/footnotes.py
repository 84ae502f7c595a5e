"""Ties each footnote to the text that refers to it, so that a block can carry its own."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from textwrap import shorten

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import Block

_LONGEST = 400
_NOTE = re.compile(rf"[- ]*(?:{marks.RAISED.pattern}|(\(\w\)|[*†‡]+)) *(.*\w.*)")
_BASE = re.compile(r"(?:(?<![\w$€£.,])(?:10|\d|[A-Za-z])|(?<![A-Za-z])(?:[ckm]?m|ft|yd))\Z")
# A reference holds its note's place in the list. It goes before a full stop, to end no sentence.
_REFERENCE = re.compile("\ufde0(\\d+)\ufde1")
_AFTER_A_STOP = re.compile("([.!?,;:])((?:\ufde0\\d+\ufde1)+)")


@dataclass
class _Note:
    label: str
    text: str
    line: int
    page: int
    raised: bool
    used: bool = False


def with_footnotes(blocks: list[Block]) -> list[Block]:
    """Each block with its notes, and without the lines that have become notes."""
    lines = [
        (number, line)
        for number, block in enumerate(blocks)
        for line in marks.joined(block.text).split("\n")
    ]
    if not any(marks.RAISED.search(line) for _, line in lines):
        return blocks
    notes = _Notes([(line, blocks[n].page or blocks[n].slide) for n, line in lines])
    linked = [notes.link(line, at) for at, (_, line) in enumerate(lines)]
    moved = {n.line for n in notes.all if n.used and n.raised and len(n.text) <= _LONGEST}
    found = []
    for number, group in groupby(range(len(lines)), key=lambda at: lines[at][0]):
        places, block = list(group), blocks[number]
        text = "\n".join(linked[at] for at in places if at not in moved)
        cells = tuple((name, notes.in_words(notes.link(v, places[0]))) for name, v in block.cells)
        found.append(block._replace(text=notes.in_words(text), cells=cells, notes=notes.of(text)))
    return found


class _Notes:
    def __init__(self, lines: list[tuple[str, int]]) -> None:
        self._pages = [page for _, page in lines]
        self.all: list[_Note] = []
        self._by_label: dict[str, list[int]] = defaultdict(list)
        opening = {at: m for at, (line, _) in enumerate(lines) if (m := _NOTE.fullmatch(line))}
        raised = {_label(found[1]) for found in opening.values() if found[1]}
        for at, found in opening.items():
            label = _label(found[1] or found[2] or "")
            if found[1] or label not in raised:
                self._by_label[label].append(len(self.all))
                self.all.append(_Note(label, found[3], at, self._pages[at], bool(found[1])))
        self._own = {note.line for note in self.all if note.raised}

    def in_words(self, text: str) -> str:
        return _REFERENCE.sub(lambda found: f" [note {self.all[int(found[1])].label}]", text)

    def of(self, text: str) -> tuple[tuple[str, str], ...]:
        notes = (self.all[int(number)] for number in dict.fromkeys(_REFERENCE.findall(text)))
        return tuple((note.label, shorten(note.text, _LONGEST, placeholder=" …")) for note in notes)

    def link(self, line: str, at: int) -> str:
        if at in self._own:
            return line

        def reference(found: re.Match[str]) -> str:
            before = line[max(found.start() - 4, 0) : found.start()]
            if found[1].isalnum() and _BASE.search(before):
                return found[0]
            labels = re.split(r", ?|(?<=[])]) ?(?=[\[(])", found[1])
            numbers = [n for label in labels if (n := self._next(label, at)) is not None]
            if len(numbers) < len(labels):
                return found[0]
            for number in numbers:
                self.all[number].used = True
            return "".join(f"\ufde0{number}\ufde1" for number in numbers)

        return _AFTER_A_STOP.sub(r"\2\1", marks.RAISED.sub(reference, line))

    def _next(self, label: str, at: int) -> int | None:
        """Labels start again under each table or page, so the note is the next of that label."""
        numbers = self._by_label.get(_label(label), [])
        place = bisect_right(numbers, at, key=lambda number: self.all[number].line)
        for number in numbers[place : place + 1]:
            note = self.all[number]
            # An ordinary "(1)" more often opens a clause, unless the reference has brackets too.
            if note.page - self._pages[at] <= 1 and (note.raised or not label.isalnum()):
                return number
        return None


def _label(text: str) -> str:
    return text.strip("[]() ")
