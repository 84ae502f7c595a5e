"""A table as blocks. Each row names its columns, so it can be read far from the header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, groupby, pairwise

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import Block
from aurora_cot.documents.limits import check_cells, check_text
from aurora_cot.text.passages import split

_DEEPEST_HEADER = 5
_ROW_WORDS = 70
_NAME_WORDS = 20
_YEARS = {str(year) for year in range(1900, 2100)}
_VALUE = re.compile(r"[-−–+(~<>≤≥$€£¥₹ ]*\d[\d.,'’ ]*(?:%|[A-Za-z€]{1,3})?[ )%]*")
_UNIT = re.compile(r"\([^()]{6,}\)")
_NO_VALUE = re.compile(r"|[$€£]? ?[-–—?]+|n/?[am]|n\.a\.|nil|none|tb[acd]|free", re.IGNORECASE)
_AFFIXES = {*"$€£¥₹()%", ")%", "%)"}


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, which stands at every place that it covers."""

    text: str = ""
    header: bool = False
    """Whether the file marks it as a heading, or shows it in bold."""


Row = list[Cell]


def unfolded(rows: list[list[tuple[Cell, int, int]]]) -> list[Row]:
    """Each cell comes with how many columns and rows it covers, and takes the next free place."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    covered = 0
    for top, row in enumerate(rows):
        left = 0
        for cell, width, height in row:
            while left in grid[top]:
                left += 1
            for reached in grid[top : top + height]:
                check_cells(covered := covered + width)
                reached.update(dict.fromkeys(range(left, left + width), cell))
    return [[row.get(at) or Cell() for at in range(max(row, default=-1) + 1)] for row in grid]


def table_blocks(table: list[Row]) -> list[Block]:
    """Its caption, which may be empty, and then its rows."""
    rows = _trimmed(table)
    titles = []
    while len(rows) > 1 and len(rows[0]) > 1 and _is_label(rows[0]):
        titles.append(rows.pop(0)[0].text)
    depth = _header_depth(rows)
    if {cell for row in rows for cell in filled(row)} <= {c for row in rows[:depth] for c in row}:
        depth = 0
    names, units = _names(rows[:depth])
    sizes = [len(name) for name in names] or [0] * max(map(len, rows), default=0)
    check_text(sum(n + len(c.text) for r in rows for n, c in zip(sizes, r, strict=True) if c.text))
    return [Block(", ".join(titles + units)), *_body(rows[depth:], names, rows[:depth])]


def row_blocks(cells: list[tuple[str, str]], group: str = "", *, named: bool = True) -> list[Block]:
    """One block, or for a long row several, each of which opens with the row's first cell."""
    parts = [
        (name, piece)
        for name, text in cells
        for piece in (split(text, _ROW_WORDS - _NAME_WORDS) if len(text) > 300 else [text])
    ]
    opening = [parts.pop(0)] if parts[1:] and _words(parts[0]) <= _NAME_WORDS else []
    room = _ROW_WORDS - len(group.split()) - sum(map(_words, opening))
    lines, words = [[*opening]], 0
    for part in parts:
        if words and words + _words(part) > room:
            lines.append([*opening])
            words = 0
        lines[-1].append(part)
        words += _words(part)
    blocks = []
    for line in lines:
        texts = filter(None, [group, *(f"{name}: {text}" if name else text for name, text in line)])
        text = "; ".join(texts) if named else " | ".join(texts).replace(": | ", ": ")
        blocks.append(Block(text.replace("\n", " ").rstrip(".") + ".", "row", cells=tuple(line)))
    return blocks


def _words(cell: tuple[str, str]) -> int:
    return len(" ".join(cell).split())


def filled(row: Row) -> Row:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def is_value(text: str) -> bool:
    """An amount, which unlike a year or a date seldom heads a column."""
    text = marks.bare(text)
    return bool(_VALUE.fullmatch(text)) and text not in _YEARS


def has_values(row: Row) -> bool:
    return any(is_value(cell.text) for cell in row)


def is_marked(row: Row) -> bool:
    return all(cell.header for cell in filled(row))


def header_of(table: list[Row]) -> list[Row]:
    """The titles and header rows, which a table that goes on over a page needs again."""
    rows = [row for row in table if filled(row)]
    start = next((at for at, row in enumerate(rows) if not _is_label(row)), 0)
    rest = rows[start:]
    depth = _header_depth(rest) if rest[1:] else sum(map(is_marked, rest))
    return rows[: start + depth] if depth else []


def _header_depth(rows: list[Row]) -> int:
    """How many of the first rows name the columns. Few files say."""
    if len(rows) < 2 or not _opens_header(rows):
        return 0
    depth = 1
    while depth < min(len(rows) - 1, _DEEPEST_HEADER) and _goes_on(*rows[depth - 1 : depth + 2]):
        depth += 1
    return depth


def _trimmed(table: list[Row]) -> list[Row]:
    """Rectangular, and without empty rows and columns."""
    for cell in {cell for row in table for cell in row}:
        cell.text = " ".join(marks.joined(cell.text).replace(marks.ITEM, "").split())
    used = sorted({at for row in table for at, cell in enumerate(row) if cell.text})
    check_cells(len(table) * len(used))
    return [[row[at] if at < len(row) else Cell() for at in used] for row in table if filled(row)]


def _is_label(row: Row) -> bool:
    """A title, or the name of the rows below."""
    return filled(row) == row[:1]


def _opens_header(rows: list[Row]) -> bool:
    first, body = rows[0], rows[1:_DEEPEST_HEADER]
    years = first[2:] and all(cell.text in _YEARS for cell in first[1:])
    if is_marked(first) or not first[0].text or (years and any(map(has_values, body))):
        return True
    form = any(cell.text.endswith(":") for cell in first) or (first[0].header and body[0][0].header)
    if form or has_values(first):
        return False
    # Two unmarked columns are as often names and their values.
    return len(first) > 2 or 3 * sum(has_values(row[1:]) for row in body) >= 2 * len(body)


def _goes_on(above: Row, row: Row, below: Row) -> bool:
    """Whether a row under a header row belongs to the header too."""
    if _is_label(row):
        return False
    neighbours = zip(pairwise(above), pairwise(row), strict=True)
    spans = any(a is b and c is not d for (a, b), (c, d) in neighbours)
    gaps = any(c.text and not a.text for a, c in zip(above[1:], row[1:], strict=True))
    if spans and (row[0] is above[0] or is_marked(row)):
        return True
    if has_values(row):
        return False
    if _UNIT.fullmatch(filled(row)[0].text):
        return True
    pairs = zip(row[1:], below[1:], strict=True)
    over_values = any(is_value(b.text) and not _NO_VALUE.fullmatch(c.text) for c, b in pairs)
    if over_values and (spans or gaps or not row[0].text):
        return True
    if not row[0].text:
        return spans or gaps or not above[0].text
    return (spans or gaps) and not above[0].text and all(cell.text for cell in row)


def _names(header: list[Row]) -> tuple[list[str], list[str]]:
    """Each column's name, and what holds for them all, such as (in thousands)."""
    texts = [[cell.text.rstrip(":,") for cell in row] for row in header]
    fullest = max(reversed(texts), key=lambda row: sum(map(bool, row[1:])), default=[])
    texts = [row[:1] + _spread(row[1:], fullest[1:]) for row in texts]
    shared = [row[0] for row in texts] + [row[1] for row in texts if len(set(row[1:])) == 1]
    units = [text for text in dict.fromkeys(shared) if _UNIT.fullmatch(text)]
    columns = (dict.fromkeys(column) for column in zip(*texts, strict=True))
    return [", ".join(n for n in column if n and n not in units) for column in columns], units


def _spread(row: list[str], fullest: list[str]) -> list[str]:
    """Where cells cannot merge, a heading over several columns stands above only one of them."""
    places = [at for at, text in enumerate(row) if text]
    if not places or len(places) >= sum(map(bool, fullest)):
        return row
    if len({row[at] for at in places}) == 1:
        alike = len({"".join(filterfalse(str.isdigit, text)) for text in fullest if text}) == 1
        repeating = len(set(fullest)) < len(fullest) and places[0] == 0
        whole = alike or repeating or _UNIT.fullmatch(row[places[0]])
        return [row[places[0]]] * len(row) if whole else row
    for start in range(places[0] + 1):
        width, rest = divmod(len(row) - start, len(places))
        apart = [(at - start) // width for at in places] == list(range(len(places)))
        if not rest and apart and len(set(fullest[start:])) == width:
            return row[:start] + [row[at] for at in places for _ in range(width)]
    if len(set(fullest)) < len(fullest):
        return [row[max((p for p in places if p <= at), default=at)] for at in range(len(row))]
    return row


def _body(rows: list[Row], names: list[str], header: list[Row]) -> Iterator[Block]:
    repeats = [[cell.text for cell in row] for row in header]
    group, used = "", True
    for row in rows:
        first = row[0]
        if [cell.text for cell in row] in repeats:
            continue
        # A row whose other cells are merely empty must not lend its name to those below.
        shown = first is row[-1] or first.header or first.text.endswith(":") or names[:1] == [""]
        if names[1:] and _is_label(row) and shown and len(first.text.split()) <= _NAME_WORDS:
            if not used:
                yield Block(group, "row")
            group, used = first.text.rstrip(":"), False
            continue
        cells = list(_named(row, names)) if names and first is not row[-1] else []
        cells = cells or [("".join(names[:1]) * (len(row) == 1), c.text) for c in filled(row)]
        yield from row_blocks(cells, group, named=bool(names))
        used = True
        # Accounts often leave a subtotal's row without a name.
        nameless = not first.text and names[:1] == [""]
        if nameless or first.text.lower().startswith(("total", "subtotal")):
            group = ""
    if not used:
        yield Block(group, "row")


def _named(row: Row, names: list[str]) -> Iterator[tuple[str, str]]:
    for name, pairs in groupby(zip(names, row, strict=True), key=lambda pair: pair[0]):
        texts = [cell.text for cell in filled([cell for _, cell in pairs])]
        # Filings give a currency sign or a closing bracket a cell of its own.
        if texts:
            yield name, (" | " if _AFFIXES.isdisjoint(texts) else "").join(texts)
