"""A page's words in reading order: its columns, and in each its tables and paragraphs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise
from typing import TypeVar

from aurora_cot.documents import marks
from aurora_cot.documents.readers.pdf.aligned import aligned_tables
from aurora_cot.documents.readers.pdf.joining import is_unfinished, run_on
from aurora_cot.documents.readers.pdf.page import (
    Box,
    Line,
    Page,
    Paragraph,
    Part,
    Table,
    lines_of,
    usual_size,
)
from aurora_cot.documents.readers.plain import BULLETS, LIST_LABEL

_GUTTER = 0.7
_FEWEST_LINES = 3
_PROSE_CHARACTERS = 18
_FIELD = re.compile(r"[A-Z]\w*(?: \w+){0,2}:(?: |$)")

Item = Line | Table
T = TypeVar("T")


def parts_of(page: Page) -> list[Part]:
    items: list[Item] = [*lines_of(page.words), *page.tables]
    return [*page.headers, *_parts(sorted(items, key=_top), page.rules), *page.asides]


def _parts(items: list[Item], rules: list[Box]) -> Iterator[Part]:
    if found := _gutter(items):
        start, end, x = found
        for part in items[:start], *_sides(items[start:end], x), items[end:]:
            yield from _parts(part, rules)
        return
    margin = max((item.right for item in items if isinstance(item, Line)), default=0)
    flow = _each_run(items, lambda lines: aligned_tables(lines, rules))
    yield from _each_run(flow, lambda lines: _paragraphs(lines, margin))


def _each_run(
    items: Iterable[Item], read: Callable[[list[Line]], Iterable[T]]
) -> Iterator[T | Table]:
    """The tables as they are, and between them what `read` makes of each run of lines."""
    for key, group in groupby(items, key=lambda item: item if isinstance(item, Table) else None):
        if isinstance(key, Table):
            yield key
        else:
            yield from read(_lines(list(group)))


def _gutter(items: list[Item]) -> tuple[int, int, float] | None:
    """The first run of items that stand in columns, and where its first column ends."""
    lines = _lines(items)
    em = usual_size(word for line in lines for word in line.words)
    starts = Counter(round(part.left) for line in lines for part in line.segments(_GUTTER))
    edges = [x for x in starts if sum(starts[x + near] for near in (0, 1, 2)) >= _FEWEST_LINES]
    for x in sorted(edges):
        start = 0
        for crossing, group in groupby(items, key=lambda i: _crosses(i, x - _GUTTER * em, x - 1)):
            run = list(group)
            if not crossing and _are_columns(*map(_lines, _sides(run, x - 1))):
                return start, start + len(run), x - 1
            start += len(run)
    return None


def _crosses(item: Item, left: float, right: float) -> bool:
    if isinstance(item, Table):
        return item.box.left < left and item.box.right > right + _GUTTER * 20
    return any(word.left < right and word.right > left for word in item.words)


def _sides(items: list[Item], x: float) -> tuple[list[Item], list[Item]]:
    def side(is_left: bool) -> list[Item]:
        words = [w for line in _lines(items) for w in line.words if (w.left < x) == is_left]
        tables = [t for t in items if isinstance(t, Table) and (t.box.middle[0] < x) == is_left]
        return sorted([*lines_of(words), *tables], key=_top)

    return side(True), side(False)


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    """Rather than the cells of a table, which are read across."""
    if min(len(left), len(right)) < 2:
        return False
    sides = enumerate((left, right))
    drawn = sorted((w.order, side) for side, lines in sides for line in lines for w in line.words)
    in_turn = sum(a[1] != b[1] for a, b in pairwise(drawn)) <= 1 + min(len(left), len(right)) / 8
    wrapped = _wrapped(left), _wrapped(right)
    if in_turn:
        lists = max(sum(_item(line) != line.text for line in side) for side in (left, right))
        return max(*wrapped, lists) >= 2 or (_is_prose(left) and _is_prose(right))
    breaks = [_breaks(left), _breaks(right)]
    return min(wrapped) >= 2 and not (len(breaks[0]) > 1 and breaks[0] == breaks[1])


def _wrapped(lines: list[Line]) -> int:
    """How many lines go on with a sentence from a line of prose."""
    firsts = [line.segments(1.5)[0].text for line in lines]
    return sum(len(a) >= _PROSE_CHARACTERS and is_unfinished(a, b) for a, b in pairwise(firsts))


def _is_prose(lines: list[Line]) -> bool:
    long = [n for n in lines if len(n.text) >= _PROSE_CHARACTERS and not n.segments(1.5)[1:]]
    return len(long) > len(lines) / 2


def _breaks(lines: list[Line]) -> set[int]:
    return {round(b.baseline) for a, b in pairwise(lines) if b.baseline - a.baseline > 1.6 * a.size}


def _paragraphs(lines: list[Line], margin: float) -> Iterator[Paragraph]:
    pitches = Counter(round((b.baseline - a.baseline) / a.size, 1) for a, b in pairwise(lines))
    usual = min((p for p, count in pitches.items() if count > 1 and p >= 1), default=1.3)
    groups = [lines[:1]]
    for above, line in pairwise(lines):
        pitch = (line.baseline - above.baseline) / above.size
        goes_on = pitch < 2.6 and is_unfinished(above.text, line.text)
        restyled = abs(line.size - above.size) > 0.6 or line.bold != above.bold
        indented = line.left - above.left > 0.8 * line.size and above.text.endswith(".")
        if not goes_on and (restyled or indented or pitch > min(1.2 * usual, 2.6)):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        first, bold = group[0], all(line.bold for line in group)
        yield Paragraph(_text(group, margin), first.size, bold, first.span)


def _text(lines: list[Line], margin: float) -> str:
    """A line that ends where the next word would have fitted was ended on purpose."""
    texts = [_item(lines[0])]
    for above, line in pairwise(lines):
        first = line.words[0]
        room = margin - above.right
        full = room < max(first.right - first.left + line.size, (margin - above.left) / 8)
        full &= not above.segments(1.5)[1:] and not _FIELD.match(line.text)
        listed = LIST_LABEL.fullmatch(first.text) and (not full or not above.text[-1].isalpha())
        opens = listed or _is_bullet(first.text) or marks.RAISED.match(first.text)
        if not opens and (full or is_unfinished(above.text, line.text)):
            texts[-1] = run_on(texts[-1], line.text)
        else:
            texts.append(_item(line))
    return "\n".join(texts)


def _item(line: Line) -> str:
    label, _, rest = line.text.partition(" ")
    if not rest or not LIST_LABEL.fullmatch(label):
        return line.text
    # A dash may be a minus sign, and an asterisk may open a note.
    return marks.ITEM + (f"- {rest}" if _is_bullet(label) and label not in "*-–" else line.text)


def _is_bullet(word: str) -> bool:
    return len(word) == 1 and (word in BULLETS + "\ufffd" or "\ue000" <= word <= "\uf8ff")


def _lines(items: list[Item]) -> list[Line]:
    return [item for item in items if isinstance(item, Line)]


def _top(item: Item) -> float:
    return item.baseline if isinstance(item, Line) else item.box.top
