"""The rows as a file: JSON Lines, CSV or an Excel workbook."""

import datetime
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell as Target
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill

from aurora_cot.batch.lines import csv_line, json_line
from aurora_cot.core.errors import InputError
from aurora_cot.extraction.cells import (
    Cell,
    Extracted,
    cells_of,
    columns_of,
    is_doubtful,
    location_of,
    note_of,
    verdict_of,
)
from aurora_cot.text.dates import Moment
from aurora_cot.text.figures import figures
from aurora_cot.text.passages import printable
from aurora_cot.text.units import CURRENCIES

_NOTHING = Cell(None, {})
_COLOURS = {"contradicted": "F8CBCB", "unsupported": "FFE9A8"}
_LONGEST_CELL, _WIDEST_COLUMN = 32_767, 50


def writer_for(out: Path) -> Callable[[Sequence[Extracted], Sequence[str]], bytes]:
    writers = {".xlsx": _workbook, ".csv": _csv, ".jsonl": _json_lines}
    if out.suffix.lower() not in writers:
        raise InputError(f"Cannot write {out}: give it a name that ends in .xlsx, .csv or .jsonl.")
    return writers[out.suffix.lower()]


def _json_lines(rows: Sequence[Extracted], fields: Sequence[str]) -> bytes:
    return b"".join(map(json_line, rows))


def _csv(rows: Sequence[Extracted], fields: Sequence[str]) -> bytes:
    names, whole = columns_of(rows, fields), ("answer_value", "answer_fields")
    per_field = [f"{part}.{name}" for part in ("answer", "quote") for name in names]
    lines = [csv_line(["file", *per_field, "answer_status", "doubtful", "notes", *whole])]
    for row in rows:
        found = cells_of(row)
        cells = [found.get(name, _NOTHING) for name in names]
        doubtful = ", ".join(name for name, cell in found.items() if is_doubtful(cell.verdict))
        values = [*(cell.text for cell in cells), *map(_quotes, cells)]
        last = [row["answer_status"], doubtful, note_of(row), *map(row.get, whole)]
        lines.append(csv_line([row["file"], *values, *last]))
    return b"".join(["\ufeff".encode(), *lines])  # or Excel reads it in the local code page


def _workbook(rows: Sequence[Extracted], fields: Sequence[str]) -> bytes:
    names, book = columns_of(rows, fields), Workbook()
    values, quotes = book.worksheets[0], book.create_sheet("Quotes")
    values.title = "Values"
    _append(values, ["file", *names, "answer_status", "notes"])
    _append(quotes, ["file", "field", "value", "verdict", "score", "quote", "place"])
    for row in rows:
        found = cells_of(row)
        cells = [found.get(name, _NOTHING) for name in names]
        written = _append(values, [row["file"], *cells, row["answer_status"], note_of(row)])
        for cell, target in zip(cells, written[1:], strict=False):
            if note := _quotes(cell):
                text = printable(f"{cell.verdict}\n{note}")[:_LONGEST_CELL]
                target.comment = Comment(text, "aurora", height=160, width=420)
            for path, field in cell.checked.items():
                said = [
                    verdict_of(field),
                    round(field["score"], 2),
                    field["quote"],
                    location_of(field),
                ]
                _append(quotes, [row["file"], path, Cell(field["value"], {path: field}), *said])
    for sheet in (values, quotes):
        sheet.freeze_panes, sheet.auto_filter.ref = "B2", sheet.dimensions
        for column in sheet.columns:
            column[0].font = Font(bold=True)
            widest = max(len(line) for each in column for line in str(each.value).split("\n"))
            sheet.column_dimensions[column[0].column_letter].width = min(widest + 4, _WIDEST_COLUMN)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _append(sheet: Any, values: Sequence[Any]) -> list[Any]:
    targets = [Target(sheet) for _ in values]
    for value, target in zip(values, targets, strict=True):
        if isinstance(value, Cell):
            if colour := _COLOURS.get(value.verdict):
                target.fill = PatternFill("solid", fgColor=colour)
            value, target.number_format = _typed(value)
        target.value = printable(value)[:_LONGEST_CELL] if isinstance(value, str) else value
        if isinstance(value, str):
            target.data_type = "s"  # never a formula
        target.alignment = Alignment(vertical="top", wrap_text=True)
    sheet.append(targets)
    return targets


def _typed(cell: Cell) -> tuple[Any, str]:
    """The value and its format. Text that is all one date or sum of money is typed too."""
    if cell.value is None or isinstance(cell.value, int | float):
        return cell.value, "General"
    for figure in figures(cell.text) if len(cell.text) < 40 else ():
        if figure.end - figure.start < len(cell.text):
            break
        if not isinstance(figure, Moment):
            if figure.unit in CURRENCIES:
                return float(figure.value), f'"{figure.unit}"#,##0.00'
        elif figure.day and (figure.year or 0) >= 1900 and not figure.either_order:
            return datetime.date.fromisoformat(figure.iso[:10]), "yyyy-mm-dd"
    return cell.text, "General"


def _quotes(cell: Cell) -> str:
    said = ((field["quote"], location_of(field)) for field in cell.checked.values())
    lines = (f"“{quote}”" + (f" ({place})" if place else "") for quote, place in said if quote)
    return "\n".join(dict.fromkeys(lines))
