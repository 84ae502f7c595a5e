"""Excel workbooks, for documents and for files of questions alike."""

import io
import re
import warnings
from collections import defaultdict
from functools import cache
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import Contents
from aurora_cot.documents.limits import check_cells, xml_in
from aurora_cot.documents.readers import colours
from aurora_cot.documents.readers.colours import Colour
from aurora_cot.documents.readers.number_formats import shown
from aurora_cot.documents.readers.sheets import grid_blocks
from aurora_cot.documents.tables import Cell, Row

_RISES = {"superscript": 1, "subscript": -1}
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read_excel(content: bytes) -> Contents:
    _check_merged(content)
    book = open_book(content, data_only=True, rich_text=True)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    blocks = [b._replace(sheet=sheet.title) for sheet in sheets for b in grid_blocks(_grid(sheet))]
    return Contents(blocks, _uncalculated(content, sheets))


def open_book(content: bytes, **options: bool) -> Any:
    # openpyxl warns of styles and extensions that it would lose on saving.
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(content), keep_links=False, **options)


def unescaped(text: str) -> str:
    """Excel spells out what XML cannot hold, such as a carriage return: _x000D_."""
    paired: str = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return paired.replace("\r\n", "\n").replace("\r", "\n")


def _check_merged(content: bytes) -> None:
    """On opening, openpyxl makes an object for each place that a merged cell covers."""
    sizes = (CellRange(ref.decode()).size for ref in _MERGED.findall(xml_in(content)))
    check_cells(sum(size["rows"] * size["columns"] for size in sizes))


def _grid(sheet: Any) -> list[Row]:
    hidden_rows, hidden_columns = _hidden(sheet)
    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    # A table's style or a conditional format may paint a cell that has no fill of its own.
    painted = [span for rule in sheet.conditional_formatting for span in rule.sqref.ranges]
    painted += [CellRange(table.ref) for table in sheet.tables.values()]
    # The public ways to a sheet's cells make one for every empty place up to the farthest.
    for (row, column), cell in sheet._cells.items():
        if cell.value is not None and (text := _text(cell, painted)).strip():
            rows[row][column] = Cell(text, bool(cell.font and cell.font.b))
    for merged in sheet.merged_cells.ranges:
        if cell := rows.get(merged.min_row, {}).get(merged.min_col):
            for row, column in merged.cells:
                rows[row][column] = cell
    used = {column for cells in rows.values() for column in cells} - hidden_columns
    numbers = _with_gaps(set(rows) - hidden_rows, hidden_rows)
    columns = _with_gaps(used, hidden_columns)
    check_cells(len(numbers) * len(columns))
    return [[rows[row].get(column) or Cell() for column in columns] for row in numbers]


def _with_gaps(used: set[int], hidden: set[int]) -> list[int]:
    """One empty row or column stands for a run of them."""
    return sorted(used | {number + 1 for number in used if number + 1 not in hidden})


def _hidden(sheet: Any) -> tuple[set[int], set[int]]:
    """What a filter or a folded group hides is part of the table, and a click away."""

    def is_hidden(dimension: Any) -> bool:
        return bool(dimension.hidden and not dimension.outlineLevel)

    filtered = sheet.auto_filter.ref or sheet.tables
    rows = {n for n, row in sheet.row_dimensions.items() if is_hidden(row) and not filtered}
    spans = filter(is_hidden, sheet.column_dimensions.values())
    return rows, {n for span in spans for n in range(span.min, span.max + 1)}


def _text(cell: Any, painted: list[Any]) -> str:
    if cell.number_format.startswith(";;;"):
        return ""
    rich = isinstance(cell.value, CellRichText)
    text = ""
    for run in cell.value if rich else [shown(cell.value, cell.number_format)]:
        words, font = (run.text, run.font) if isinstance(run, TextBlock) else (run, cell.font)
        if not _is_unseen(font, cell, painted):
            text += marks.styled(words, rise=_RISES.get(font.vertAlign, 0), struck=font.strike)
    return unescaped(text + (f" [comment: {cell.comment.text.strip()}]" if cell.comment else ""))


def _is_unseen(font: Any, cell: Any, painted: list[Any]) -> bool:
    fill = cell.fill
    behind: Colour = colours.WHITE if fill.fill_type in (None, "none") else None
    alike = False
    if fill.fill_type == "solid":
        alike, behind = font.color == fill.fgColor, _colour(fill.fgColor)
    if alike or colours.blends_in(_colour(font.color), behind):
        return not any(cell.coordinate in span for span in painted)
    return bool(font.sz and font.sz < colours.SMALLEST_TYPE)


def _colour(given: Any) -> Colour:
    if given is None:
        return colours.BLACK
    if given.type == "rgb":
        return colours.from_hex(given.rgb)
    if given.type == "indexed" and given.indexed < len(COLOR_INDEX):
        return colours.from_hex(COLOR_INDEX[given.indexed])
    is_plain = given.type == "theme" and not given.tint
    return {0: colours.WHITE, 1: colours.BLACK}.get(given.theme) if is_plain else None


def _uncalculated(content: bytes, sheets: list[Any]) -> str:
    """A program that writes formulas often leaves their values for Excel to work out."""
    formulas = cache(lambda: open_book(content, read_only=True))
    for sheet in sheets:
        empty = {at for at, c in sheet._cells.items() if c.value is None and c.data_type == "n"}
        rows = formulas()[sheet.title].iter_rows() if empty else []
        for cell in (cell for row in rows for cell in row if cell.data_type == "f"):
            if (cell.row, cell.column) in empty:
                return "some formulas have no saved value; open it in a spreadsheet and save it"
    return ""
