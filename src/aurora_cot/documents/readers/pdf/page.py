"""What a PDF's page is made of. Places are in points, and down is positive."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from aurora_cot.documents.tables import Row

BLACKED_OUT = "[blacked out]"

Point = tuple[float, float]
Span = tuple[float, float]
"""A left and a right edge."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def joining(cls, boxes: Iterable["Box"]) -> "Box":
        return cls.around(corner for box in boxes for corner in (box[:2], box[2:]))

    @classmethod
    def of(cls, left: float, bottom: float, right: float, top: float) -> "Box":
        """From a rectangle as a PDF gives it, in which up is positive."""
        return cls(min(left, right), -max(top, bottom), max(left, right), -min(top, bottom))

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom


@dataclass(slots=True)
class Word:
    """A glyph, or several."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    order: int = 0
    """When it was drawn. Most programs draw in reading order."""
    struck: bool = False

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size


@dataclass(slots=True)
class Line:
    """Words on one baseline, from left to right."""

    words: list[Word]

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def span(self) -> Span:
        return self.left, self.right

    @property
    def baseline(self) -> float:
        return self._main.baseline

    @property
    def size(self) -> float:
        return self._main.size

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def _main(self) -> Word:
        return max(self.words, key=lambda word: len(word.text))

    def segments(self, gap: float = 0.85) -> "list[Line]":
        """The stretches between gaps of more than so many ems."""
        parts = [Line(self.words[:1])]
        for before, word in pairwise(self.words):
            if word.left - before.right > gap * min(word.size, before.size):
                parts.append(Line([]))
            parts[-1].words.append(word)
        return parts


@dataclass
class Paragraph:
    text: str
    size: float
    bold: bool = False
    span: Span = (0, 0)
    """Of its first line."""
    aside: bool = False
    """Whether it stands outside the flow of the text, as a footnote or a page header does."""


@dataclass(eq=False)
class Table:
    rows: list[Row]
    columns: list[Span]
    box: Box


Part = Paragraph | Table


@dataclass
class Page:
    box: Box
    all_words: list[Word]
    words: list[Word]
    """Those outside its tables."""
    tables: list[Table] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    headers: list[Paragraph] = field(default_factory=list)
    asides: list[Paragraph] = field(default_factory=list)
    is_scan: bool = False
    is_damaged: bool = False


def lines_of(words: Iterable[Word]) -> list[Line]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        first = lines[-1][0] if lines else None
        if first is None or word.baseline - first.baseline > 0.4 * min(word.size, first.size):
            lines.append([])
        lines[-1].append(word)
    return [Line(sorted(line, key=lambda word: word.left)) for line in lines]


def usual_size(words: Iterable[Word]) -> float:
    sizes = Counter(round(word.size, 1) for word in words)
    return sizes.most_common(1)[0][0] if sizes else 10.0


def overlap(a: Span, b: Span) -> float:
    """Below zero, it is the gap between them."""
    return min(a[1], b[1]) - max(a[0], b[0])


def turned(point: Point, angle: float) -> Point:
    """Where a point is once the page is turned so that a line at this angle runs level."""
    if not angle:
        return point
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return point[0] * cos + point[1] * sin, point[1] * cos - point[0] * sin
