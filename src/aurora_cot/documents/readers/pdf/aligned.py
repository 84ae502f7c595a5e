"""Tables with no drawn cells, which show only in how their words line up."""

from collections.abc import Iterator
from itertools import pairwise

from aurora_cot.documents.readers.pdf.geometry import Box
from aurora_cot.documents.readers.pdf.parts import Table, is_unfinished
from aurora_cot.documents.readers.pdf.ruled import cell_from
from aurora_cot.documents.readers.pdf.words import Line
from aurora_cot.documents.readers.plain import LIST_LABEL
from aurora_cot.documents.tables import Cell, Row, is_value

_FARTHEST_ROW = 4.0
_WRAPPED = 1.5
_SIGNS = set("$€£¥☐☑☒•")

Span = tuple[float, float]
Placed = dict[range, Line]
"""A line's segments, by the columns that each covers."""


def aligned_tables(lines: list[Line], rules: list[Box]) -> Iterator[Line | Table]:
    """The lines in their order, with a table in the place of those that make one."""
    split = [_segments(line) for line in lines]
    for at, (above, line) in enumerate(pairwise(lines), start=1):
        if not split[at - 1][1:] and _is_justified(line, above):
            split[at] = [line]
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


def _is_justified(line: Line, above: Line) -> bool:
    """In a narrow column, prose is stretched as far apart as cells are, but evenly."""
    gaps = [b.left - a.right for a, b in pairwise(line.words)] or [0]
    flush = abs(line.right - above.right) < line.size / 2 and max(gaps) - min(gaps) < line.size / 4
    return flush and is_unfinished(above.text, line.text)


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
            if at > start + 2 and _heads_another(line, split[at - 1], pitch, widest):
                break
            end, widest = at + 1, max(widest, line, key=len)
        elif sum(_overlap(_span(line[0]), _span(part)) > 0 for part in widest) > 1:
            break
        elif end == at and pitch < _WRAPPED and _hangs(line[0], widest):
            end = at + 1
    return end


def _is_spanning_header(line: Line, below: list[list[Line]]) -> bool:
    parts = below[0] if below else []
    near = len(parts) > 1 and parts[0].baseline - line.baseline < 2 * line.size
    over_values = near and line.left > parts[0].left - 2 * line.size and line.left > parts[0].right
    return over_values and len(line.words) < 8 and not line.text.endswith(".")


def _heads_another(line: list[Line], above: list[Line], pitch: float, widest: list[Line]) -> bool:
    """After a break, a row of headings or one with other columns starts a new table."""
    if above[1:] and pitch < 2.2:
        return False
    headings = all(part.bold and not is_value(part.text) for part in line)
    strays = sum(not any(_overlap(_span(p), _span(q)) > 0 for q in widest) for p in line)
    return headings or strays > 1 or (strays > 0 and len(line) != len(widest) and not above[1:])


def _hangs(line: Line, widest: list[Line]) -> bool:
    return line.left > widest[0].right or line.text[:1].islower()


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
    level = [
        r.top for r in rules if _overlap((r.left, r.right), box[::2]) > (box.right - box.left) / 2
    ]
    return Table(list(_rows(placed, len(columns), level)), columns, box)


def _columns(full: list[list[Line]]) -> list[Span]:
    """The fullest lines set the columns, and the others widen them or add to them."""
    columns: list[Span] = []
    for parts in sorted(full, key=len)[::-1]:
        for left, right in map(_span, parts):
            met = [at for at, column in enumerate(columns) if _overlap(column, (left, right)) > 0]
            if len(met) == 1:
                known = columns[met[0]]
                columns[met[0]] = min(known[0], left), max(known[1], right)
            elif not met:
                columns.append((left, right))
    columns.sort()
    return _without_bare_headings(columns, full)


def _without_bare_headings(columns: list[Span], full: list[list[Line]]) -> list[Span]:
    """A heading with nothing under it may be centred over two columns, or set beside its own."""

    def has(column: Span, lines: list[list[Line]]) -> bool:
        return any(_overlap(column, _span(part)) > 0 for parts in lines for part in parts)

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
    placed: Placed = {}
    for part in (piece for whole in parts for piece in _parted(whole, columns)):
        met = [at for at, column in enumerate(columns) if _overlap(column, _span(part)) > 0]
        if not met:
            gaps = [-_overlap(column, _span(part)) for column in columns]
            met = [at for at, gap in enumerate(gaps) if gap < 2 * min(gaps) + part.size]
        placed.setdefault(range(met[0], met[-1] + 1), Line([])).words += part.words
    return placed


def _parted(part: Line, columns: list[Span]) -> list[Line]:
    """Neighbouring cells may stand closer than a wide gap, though farther than a space."""
    pieces = part.segments(0.45)
    met = [[c for c in columns if _overlap(c, _span(piece)) > 0] for piece in pieces]
    return pieces if all(len(m) == 1 for m in met) and met[0] != met[-1] else [part]


def _rows(placed: list[Placed], width: int, rules: list[float]) -> Iterator[Row]:
    firsts = [next(iter(line.values())) for line in placed]
    pitches = [(b.baseline - a.baseline) / a.size for a, b in pairwise(firsts)]
    parted = [any(a.baseline < y < b.baseline for y in rules) for a, b in pairwise(firsts)]
    # Rules or extra space between most rows leave no doubt about the lines that have neither.
    apart = [
        ruled or pitch > 1.2 * min(pitches) for ruled, pitch in zip(parted, pitches, strict=True)
    ]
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
    return (
        close
        and (len(line) < width or len(above) < width)
        and not (name and first and len(line) > 1)
    )


def _span(line: Line) -> Span:
    return line.left, line.right


def _overlap(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return min(a[1], b[1]) - max(a[0], b[0])
