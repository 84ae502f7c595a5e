"""Tables with no drawn cells, which show only in how their words line up."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from aurora_cot.documents.readers.pdf.page import Box, Line, Span, Table, overlap
from aurora_cot.documents.readers.pdf.ruled import cell_from
from aurora_cot.documents.readers.plain import LIST_LABEL
from aurora_cot.documents.tables import Cell, Row, is_value

# From one baseline to the next, in ems
_FARTHEST_ROW = 4.0
_BREAK = 2.2
_WRAPPED = 1.5
_SIGNS = set("$€£¥☐☑☒•")

Placed = dict[range, Line]
"""A line's segments, by the columns that each covers."""


def aligned_tables(lines: list[Line], rules: list[Box]) -> Iterator[Line | Table]:
    """The lines in their order, with a table in the place of those that make one."""
    split = [_segments(line) for line in lines]
    start = 0
    while start < len(lines):
        end = _extent(split, start)
        # One line is a table only at an edge, where the rest may be over the page.
        may_be = end - start > 1 or start == 0 or end == len(lines)
        if may_be and (table := _table(split[start:end], rules)):
            yield table
        else:
            yield from lines[start:end]
        start = end


def _segments(line: Line) -> list[Line]:
    """A list's number, a currency sign and a double space after a sentence part no cells."""
    parts: list[Line] = []
    found = line.segments()
    for part in found:
        last = parts[-1] if parts else None
        if last and (
            last.text in _SIGNS
            or (len(parts) == 1 and len(found) == 2 and _is_label(last, part))
            or (last.text.endswith(".") and part.left - last.right < 1.3 * last.size)
        ):
            last.words += part.words
        else:
            parts.append(part)
    return parts


def _is_label(first: Line, rest: Line) -> bool:
    return bool(LIST_LABEL.fullmatch(first.text)) and not is_value(rest.text)


def _extent(split: list[list[Line]], start: int) -> int:
    """Where a table that starts here would end."""
    first = split[start]
    if not first[1:] and not _is_spanning_header(first[0], split[start + 1 : start + 2]):
        return start + 1
    end, widest = start + 1, first
    for at in range(start + 1, len(split)):
        line, above = split[at], split[at - 1][0]
        pitch = (line[0].baseline - above.baseline) / above.size
        if pitch > _FARTHEST_ROW or not 0.7 < line[0].size / above.size < 1.3:
            break
        if line[1:]:
            after_a_break = pitch >= _BREAK or not split[at - 1][1:]
            if at > start + 2 and after_a_break and _heads_another(line, widest):
                break
            end, widest = at + 1, max(widest, line, key=len)
        elif _met(line[0], widest) > 1:
            break
        elif end == at and pitch < _WRAPPED:  # it may be the rest of a cell
            end += line[0].left > widest[0].right or line[0].text[:1].islower()
    return end


def _is_spanning_header(line: Line, below: list[list[Line]]) -> bool:
    parts = below[0] if below else []
    near = len(parts) > 1 and parts[0].baseline - line.baseline < 2 * line.size
    over_values = near and line.left > parts[0].left - 2 * line.size and line.left > parts[0].right
    return over_values and len(line.words) < 8 and not line.text.endswith(".")


def _heads_another(line: list[Line], widest: list[Line]) -> bool:
    """Headings that are bold, or that stand over other columns than those so far."""
    stands_out = all(part.bold for part in line) or not all(_met(part, widest) for part in line)
    return stands_out and not any(is_value(part.text) for part in line)


def _met(part: Line, others: Iterable[Line]) -> int:
    """How many of the others are above or below it."""
    return sum(overlap(part.span, other.span) > 0 for other in others)


def _reached(part: Line, columns: list[Span]) -> list[int]:
    return [at for at, column in enumerate(columns) if overlap(column, part.span) > 0]


def _table(split: list[list[Line]], rules: list[Box]) -> Table | None:
    full = [parts for parts in split if parts[1:]]
    if not full:
        return None
    columns = _columns(full)
    placed = [_place(parts, columns) for parts in split]
    # Justified prose has wide gaps too, but they do not line up.
    body = placed[2:] or placed[1:]
    misfits = sum(len(row) < len(parts) for row, parts in zip(placed, split, strict=True))
    misfits += sum(any(len(covered) > 1 for covered in row) for row in body)
    widest_gap = max((b.left - a.right) / a.size for parts in full for a, b in pairwise(parts))
    if len(columns) < 2 or misfits > len(split) / 3 or (len(full) < 3 and widest_gap < 1.6):
        return None
    words = [word for parts in split for part in parts for word in part.words]
    box = Box.around([(x, w.baseline) for w in words for x in (w.left, w.right)])
    level = [r.top for r in rules if overlap((r.left, r.right), box[::2]) > box.width / 2]
    return Table(list(_rows(placed, len(columns), level)), columns, box)


def _columns(full: list[list[Line]]) -> list[Span]:
    """The fullest lines set the columns, and the others widen them or add to them."""
    columns: list[Span] = []
    for parts in sorted(full, key=len)[::-1]:
        for part in parts:
            if not (met := _reached(part, columns)):
                columns.append(part.span)
            elif len(met) == 1:
                left, right = columns[met[0]]
                columns[met[0]] = min(left, part.left), max(right, part.right)
    return _without_bare_headings(sorted(columns), full)


def _without_bare_headings(columns: list[Span], full: list[list[Line]]) -> list[Span]:
    """A heading with nothing under it may be centred over two columns, or set beside its own."""

    def has(column: Span, lines: list[list[Line]]) -> bool:
        return any(overlap(column, part.span) > 0 for parts in lines for part in parts)

    for column in [c for c in columns if not has(c, full[1:])] if full[1:] else []:
        at = columns.index(column)
        unnamed = [n for n in (at + 1, at - 1) if 0 <= n < len(columns)]
        unnamed = [n for n in unnamed if not has(columns[n], full[:1])]
        if unnamed and (len(unnamed) == 1 or any(is_value(part.text) for part in full[1])):
            other = columns[unnamed[0]]
            columns[unnamed[0]] = min(other[0], column[0]), max(other[1], column[1])
        if unnamed:
            del columns[at]
    return columns


def _place(parts: list[Line], columns: list[Span]) -> Placed:
    """A segment covers the columns that it reaches, up to that in which the next one starts."""
    cells: dict[int, Line] = {}
    ends = {}
    for part in (piece for whole in parts for piece in _parted(whole, columns)):
        gaps = [-overlap(column, part.span) for column in columns]
        near = [at for at, gap in enumerate(gaps) if gap < 2 * min(gaps) + part.size]
        met = _reached(part, columns) or near
        cells.setdefault(met[0], Line([])).words += part.words
        ends[met[0]] = met[-1] + 1
    starts = pairwise([*sorted(cells), len(columns)])
    return {range(start, min(ends[start], after)): cells[start] for start, after in starts}


def _parted(part: Line, columns: list[Span]) -> list[Line]:
    """Neighbouring cells may stand closer than a wide gap, though farther than a space."""
    pieces = part.segments(0.45)
    met = [_reached(piece, columns) for piece in pieces]
    return pieces if all(len(m) == 1 for m in met) and met[0] != met[-1] else [part]


def _rows(placed: list[Placed], width: int, rules: list[float]) -> Iterator[Row]:
    firsts = [next(iter(line.values())) for line in placed]
    pitches = [(b.baseline - a.baseline) / a.size for a, b in pairwise(firsts)]
    parted = [any(a.baseline < y < b.baseline for y in rules) for a, b in pairwise(firsts)]
    # Rules or extra space between most rows leave no doubt about the lines that have neither.
    closest = min(pitches, default=0)
    apart = [ruled or pitch > 1.2 * closest for ruled, pitch in zip(parted, pitches, strict=True)]
    spaced = sum(apart) >= max(2, len(apart) / 4)
    groups = [[placed[0]]]
    for line, pitch, ruled, far in zip(placed[1:], pitches, parted, apart, strict=True):
        if not ruled and pitch < _WRAPPED and _wraps(groups[-1], line, width, spaced and not far):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        row = [Cell() for _ in range(width)]
        for covered in {covered for line in group for covered in line}:
            cell = cell_from([line[covered] for line in group if covered in line])
            row[covered.start : covered.stop] = [cell] * len(covered)
        yield row


def _wraps(row: list[Placed], line: Placed, width: int, close: bool) -> bool:
    """Whether a line goes on with the cells of the row above."""
    above = {covered: part for earlier in row for covered, part in earlier.items()}
    crossing = any(a != b and set(a) & set(b) for a in above for b in line)
    shared = [(above[covered].text, line[covered].text) for covered in line if covered in above]
    if crossing or any(is_value(upper) and is_value(lower) for upper, lower in shared):
        return False
    name, first = line.get(range(1)), above.get(range(1))
    if name and first and name.text[:1].islower() and not first.text[:1].islower():
        return True
    if name is None and len(shared) == len(line) and not any(is_value(t) for _, t in shared):
        return True
    has_own_name = name and first and len(line) > 1
    return close and min(len(line), len(above)) < width and not has_own_name
