"""Tables whose cells are drawn. pdfplumber finds the cells."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from pdfplumber import table as plumber

from aurora_cot.documents.readers.pdf.joining import run_on
from aurora_cot.documents.readers.pdf.page import Box, Line, Table, Word, lines_of
from aurora_cot.documents.tables import Cell, Row, filled, is_value

_SLACK = 3
_MOST_CORNERS = 5_000
_TALLEST_CELL = 20

Edge = dict[str, Any]


def ruled_tables(words: list[Word], rules: list[Box]) -> tuple[list[Table], list[Word]]:
    """The tables, and the words outside them."""
    tables = []
    for cells in _cell_groups(rules):
        boxes = [Box(*cell) for cell in cells]
        whole = Box.joining(boxes)
        if table := _table(boxes, whole, [word for word in words if whole.holds(word.middle)]):
            tables.append(table)
            words = [w for w in words if not (whole.holds(w.middle) and _cell_of(w, boxes))]
    return tables, words


def cell_from(lines: list[Line]) -> Cell:
    text = reduce(run_on, (line.text for line in lines), "")
    return Cell(text, bool(lines) and all(line.bold for line in lines))


def _cell_groups(rules: list[Box]) -> Any:
    edges = plumber.merge_edges([_edge(rule) for rule in rules], _SLACK, _SLACK, _SLACK, _SLACK)
    edges = [edge for edge in edges if edge["width"] + edge["height"] > 2 * _SLACK]
    level = sum(edge["orientation"] == "h" for edge in edges)
    if level * (len(edges) - level) > _MOST_CORNERS:  # a drawing
        return []
    edges = plumber.merge_edges([*edges, *_frames(edges)], _SLACK, _SLACK, _SLACK, _SLACK)
    corners = plumber.edges_to_intersections(edges, _SLACK, _SLACK)
    return plumber.cells_to_tables(plumber.intersections_to_cells(corners))


def _edge(rule: Box) -> Edge:
    x, y = rule.middle
    level = rule.width >= rule.height
    line = rule._replace(top=y, bottom=y) if level else rule._replace(left=x, right=x)
    edge = {"x0": line.left, "x1": line.right, "top": line.top, "bottom": line.bottom}
    shape = {"width": line.width, "height": line.height, "orientation": "h" if level else "v"}
    return edge | shape | {"object_type": "line", "doctop": line.top}


def _frames(edges: list[Edge]) -> Iterator[Edge]:
    """A frame round each lattice, since many leave their sides open, or their foot at a break."""
    lattices: list[Box] = []
    for edge in sorted(edges, key=lambda edge: edge["orientation"] != "v"):
        box = Box(edge["x0"], edge["top"], edge["x1"], edge["bottom"])
        met = [other for other in lattices if _meet(box, other)]
        if met or edge["orientation"] == "v":
            lattices = [other for other in lattices if other not in met]
            lattices.append(Box.joining([box, *met]))
    for left, top, right, bottom in lattices:
        yield from (_edge(Box(x, top, x, bottom)) for x in (left, right))
        yield from (_edge(Box(left, y, right, y)) for y in (top, bottom))


def _meet(a: Box, b: Box) -> bool:
    return max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) <= _SLACK


def _cell_of(word: Word, boxes: list[Box]) -> Box | None:
    middle = word.middle
    return next((box for box in boxes if box.holds(middle)), None)


def _table(boxes: list[Box], whole: Box, words: list[Word]) -> Table | None:
    held: dict[Box | None, list[Word]] = {}
    for word in words:
        held.setdefault(_cell_of(word, boxes), []).append(word)
    lines = {box: lines_of(held.get(box, [])) for box in boxes}
    # Where rules part only groups of columns, the gaps between the words say more.
    if sum(_holds_columns(found) for found in lines.values()) > len(held) / 4:
        return None
    lefts, tops = sorted({box.left for box in boxes}), sorted({box.top for box in boxes})
    cells = {box: cell_from(found) for box, found in lines.items()}
    rows: list[Row] = []
    for top in tops:
        level = [box for box in boxes if box.top <= top < box.bottom]
        across = [next((b for b in level if b.left <= x < b.right), None) for x in lefts]
        own = [lines[box] if box and box.top == top else [] for box in across]
        rows += _unstacked([cells[box] if box else Cell() for box in across], own)
    is_frame = len(rows) <= 3 and max(map(len, lines.values())) > _TALLEST_CELL
    if is_frame or not any(filled(row)[1:] for row in rows):
        return None
    return Table(rows, list(zip(lefts, [*lefts[1:], whole.right], strict=True)), whole)


def _holds_columns(lines: list[Line]) -> bool:
    parts = [line.segments(1.5) for line in lines]
    return any(sum(is_value(part.text) for part in line) > 1 for line in parts)


def _unstacked(row: Row, lines: list[list[Line]]) -> list[Row]:
    """Several rows with no rule between them, which show as stacks of numbers or of names."""
    stacks = [found for found in lines if found[1:] and all(is_value(n.text) for n in found)]
    heights = {len(found) for found in lines if found}
    wrapped = any(line.text[:1].islower() for found in lines for line in found)
    if len(heights) == 1 and max(heights) > 2 and not wrapped:
        stacks = lines
    if not stacks or sum(len(found) > 1 for found in lines) < 2:
        return [row]
    starts = [line.baseline - 0.7 * line.size for line in max(stacks, key=len)][1:]
    bounds = zip([float("-inf"), *starts], [*starts, float("inf")], strict=True)
    return [
        [
            cell_from([n for n in found if top <= n.baseline < bottom])
            if found[1:] or (found and is_value(cell.text) and _on_a_row(found[0], stacks))
            else cell
            for cell, found in zip(row, lines, strict=True)
        ]
        for top, bottom in bounds
    ]


def _on_a_row(line: Line, stacks: list[list[Line]]) -> bool:
    return any(abs(line.baseline - other.baseline) < 1 for stack in stacks for other in stack)
