"""The sheet of a workbook that holds the questions."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from aurora_cot.documents.formats import EXCEL, check_kind, true_causes
from aurora_cot.documents.limits import Unreadable, check_unpacked
from aurora_cot.documents.readers.excel import open_book, unescaped
from aurora_cot.documents.readers.number_formats import exact
from aurora_cot.tables import grid
from aurora_cot.tables.headings import listed
from aurora_cot.tables.row import TableOptions

MAX_UNPACKED_BYTES = 500_000_000


def read_workbook(content: bytes, options: TableOptions) -> Iterator[dict[str, str]]:
    with true_causes():
        check_kind(content, EXCEL)
        check_unpacked(content, MAX_UNPACKED_BYTES)
        with closing(open_book(content, read_only=True, data_only=True)) as book:
            sheet, header = _choose_sheet(book.worksheets, options)
            yield from grid.records(_lines(sheet), header, ragged=True)


def _choose_sheet(sheets: list[Any], options: TableOptions) -> tuple[Any, grid.Header]:
    if options.sheet is None:
        allowed = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        allowed = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
    if not allowed:
        titles = listed(sheet.title for sheet in sheets)
        raise Unreadable(f"it has no such sheet; give --sheet one of {titles}")
    tops = [list(islice(_lines(sheet), grid.SEARCHED_LINES)) for sheet in allowed]
    found = [
        (sheet, header)
        for sheet, top in zip(allowed, tops, strict=True)
        if (header := grid.find_header(top, options.question_column))
    ]
    if not found:
        raise grid.no_header([line for top in tops for line in top], options.question_column)
    if len(found) > 1:
        titles = listed(sheet.title for sheet, _ in found)
        raise Unreadable(f"several sheets hold questions ({titles}); choose one with --sheet")
    return found[0]


def _lines(sheet: Any) -> Iterator[grid.Line]:
    sheet.reset_dimensions()  # Some writers state too few rows, which would be dropped unseen.
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield line, [unescaped(exact(cell.value, cell.number_format)) for cell in cells]
