"""CSV and its kin, for documents and for files of questions alike."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from aurora_cot.documents.blocks import Contents
from aurora_cot.documents.decoding import decode, without_debris
from aurora_cot.documents.limits import check_blocks, check_cells
from aurora_cot.documents.readers.sheets import grid_blocks
from aurora_cot.documents.tables import Cell, filled, has_values

DELIMITERS = "\t;,|"

_SAMPLED_LINES = 100


class Line(NamedTuple):
    number: int
    cells: list[str]
    fault: str = ""
    """Why its quotes could not be followed."""


def read_csv(content: bytes) -> Contents:
    text = without_debris(decode(content))
    first, _, rest = text.partition("\n")
    if len(declared := first.strip('"')) == 5 and declared.startswith("sep="):
        text, delimiter = rest, declared[-1]
    else:
        delimiter = max(DELIMITERS, key=lambda delimiter: _fit(text, delimiter))
    check_blocks(text.count("\n") - text.count("\n\n"))
    check_cells(text.count(delimiter))
    grid = [[Cell(cell.strip()) for cell in line.cells] for line in split_lines(text, delimiter)]
    header = next((row for row in grid if filled(row)[1:]), [])
    for cell in [] if has_values(header) else header:
        cell.header = True
    return Contents(grid_blocks(grid))


def split_lines(text: str, delimiter: str) -> Iterator[Line]:
    """A line with a stray quote is split as it stands, and does not swallow those below."""
    lines, start, number = io.StringIO(text), 0, 1
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while start < len(text):
        try:
            found = Line(number, next(reader))
        except csv.Error as error:
            lines.seek(start)
            line = lines.readline().rstrip("\n")
            paired = line.count('"') % 2 == 0 and len(line) < csv.field_size_limit()
            leniently = csv.reader([line], delimiter=delimiter)
            found = Line(number, next(leniently) if paired else line.split(delimiter), str(error))
        yield found
        number += text.count("\n", start, lines.tell())
        start = lines.tell()


def _fit(text: str, delimiter: str) -> int:
    """How many of the first lines it splits into the same number of cells."""
    widths = Counter(len(n.cells) for n in islice(split_lines(text, delimiter), _SAMPLED_LINES))
    return max((count for width, count in widths.items() if width > 1), default=0)
