"""The titles, tables and notes on a grid of cells, as a workbook or a CSV file has them."""

from collections.abc import Iterator
from itertools import groupby

from aurora_cot.documents.blocks import Block
from aurora_cot.documents.tables import Row, filled, has_values, is_marked, is_value, table_blocks


def grid_blocks(grid: list[Row]) -> list[Block]:
    """The rows of each table, with the titles above it and the notes below."""
    tables: list[list[Row]] = [[]]
    loose: list[Row] = []
    for _, group in groupby(grid, key=lambda row: bool(filled(row))):
        block = [row for row in group if filled(row)]
        start = next((at for at, row in enumerate(block) if filled(row)[1:]), len(block))
        loose += block[:start]
        if rows := block[start:]:
            if tables[-1] and _is_new_table(rows, tables[-1], titled=bool(loose)):
                tables.append([])
            tables[-1] += loose + rows
            loose = []
    blocks = [block for table in tables if table for block in _titled(table)]
    return [*blocks, Block("\n".join(filled(row)[0].text for row in loose))]


def _is_new_table(rows: list[Row], above: list[Row], titled: bool) -> bool:
    """After an empty row, the same table goes on unless a header follows."""
    first = rows[0]
    if has_values(first) or not rows[1:]:
        return False
    if is_marked(first):
        return True
    if any(c.text[1:] and is_value(under.text) for c, under in zip(first, rows[1], strict=False)):
        return not any(
            c.text and over.text and not is_value(over.text) and is_value(under.text)
            for c, over, under in zip(first, above[-1], rows[1], strict=False)
        )
    return titled and _columns(rows) != _columns(above)


def _titled(table: list[Row]) -> Iterator[Block]:
    start = _start(table)
    titles = [" ".join(cell.text for cell in filled(row)) for row in table[:start]]
    for rows in _side_by_side(table[start:]):
        yield Block(", ".join(titles))
        yield from table_blocks(rows)


def _start(table: list[Row]) -> int:
    """Titles and lines such as "Exported: 5 May" may stand right above the header."""
    width, left = max(len(filled(row)) for row in table), min(_columns(table))
    for at, row in enumerate(table):
        cells = filled(row)
        at_left = cells == row[left : left + len(cells)]
        if not at_left or len(cells) > (2 if width > 3 else 1):
            return at
    return 0


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """An empty column parts two tables only if they end apart or have the same headings."""
    used = _columns(rows)
    for gap in sorted(set(range(min(used) + 2, max(used) - 1)) - used):
        left, right = [row[:gap] for row in rows], [row[gap:] for row in rows]
        names = [[cell.text for cell in filled(side[0])] for side in (left, right)]
        named = not any(is_value(filled(row)[0].text) for row in right if filled(row))
        apart = bool(filled(left[-1])) != bool(filled(right[-1]))
        if all(n[1:] for n in names) and named and (apart or names[0] == names[1]):
            return [left, *_side_by_side([row for row in right if filled(row)])]
    return [rows]


def _columns(rows: list[Row]) -> set[int]:
    return {at for row in rows for at, cell in enumerate(row) if cell.text}
