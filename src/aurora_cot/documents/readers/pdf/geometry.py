"""Places on a page, in points. Down is positive."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]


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
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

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

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size


def turned(point: Point, angle: float) -> Point:
    """Where a point is once the page is turned so that a line at this angle runs level."""
    if not angle:
        return point
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return point[0] * cos + point[1] * sin, point[1] * cos - point[0] * sin
