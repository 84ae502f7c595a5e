"""CSV, TSV, and text with one question a line."""

from collections.abc import Iterator
from itertools import islice

from aurora_cot.documents.limits import Unreadable
from aurora_cot.documents.readers.delimited import DELIMITERS, split_lines
from aurora_cot.tables import grid
from aurora_cot.tables.row import TableOptions

_NO_DELIMITER = "\x1f"


def read_table(text: str, options: TableOptions) -> Iterator[dict[str, str]]:
    delimiters = options.delimiter or DELIMITERS
    found = _find_header(text, delimiters, options.question_column)
    if found is None:
        top = [line for delimiter in delimiters for line in _top(text, delimiter)]
        raise grid.no_header(top, options.question_column)
    header, delimiter = found
    yield from grid.records(_lines(text, delimiter if header.cells[1:] else _NO_DELIMITER), header)


def read_text(text: str, options: TableOptions) -> Iterator[dict[str, str]]:
    if options.delimiter or options.question_column or _has_header(text):
        return read_table(text, options)
    return ({"question": line} for line in text.split("\n") if line.strip())


def _has_header(text: str) -> bool:
    found = _find_header(text, DELIMITERS, None)
    if found is None:
        return False
    header, delimiter = found
    if delimiter == "\t" and not header.alone:
        return True
    # Prose has commas too, as in "Question, then: what is left?"
    first = next(line for line, cells in _top(text, delimiter) if "".join(cells).strip())
    return header.line == first and all(len(cell.split()) <= 2 for cell in header.cells)


def _find_header(text: str, delimiters: str, chosen: str | None) -> tuple[grid.Header, str] | None:
    found = [
        (header, delimiter)
        for delimiter in delimiters
        if (header := grid.find_header(_top(text, delimiter), chosen))
    ]

    def doubt(reading: tuple[grid.Header, str]) -> tuple[int, ...]:
        header = reading[0]
        # Last, of two readings of one line, the one that splits it further.
        return not header.sure, header.alone, header.wordy, header.line, -len(header.cells)

    return min(found, key=doubt, default=None)


def _top(text: str, delimiter: str) -> list[grid.Line]:
    return [line[:2] for line in islice(split_lines(text, delimiter), grid.SEARCHED_LINES)]


def _lines(text: str, delimiter: str) -> Iterator[grid.Line]:
    # Only a spreadsheet quotes such cells. Typed by a person, a quote is part of the question.
    if delimiter in ("\t", _NO_DELIMITER) and any(n.fault for n in split_lines(text, delimiter)):
        yield from enumerate((line.split(delimiter) for line in text.split("\n")), 1)
        return
    for number, cells, fault in split_lines(text, delimiter):
        if fault:
            raise Unreadable(
                f"line {number} has a stray quote or an overlong cell ({fault}); "
                "put quotes around the whole cell, and double those within it"
            )
        yield number, cells
