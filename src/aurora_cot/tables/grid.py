"""Turns lines of cells, from a sheet or a delimited file, into records under their header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from aurora_cot.documents.limits import Unreadable
from aurora_cot.runtime.progress import notice
from aurora_cot.tables.headings import ANSWER, QUESTION, NoColumn, best_matches, tiers

SEARCHED_LINES = 50
"""How far down a header may lie, under titles and notes."""

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Header:
    """A line with a cell that names the column of questions."""

    line: int
    cells: list[str]
    rank: int
    """Of that name, among the names for the column. The surest is 0."""
    set_apart: bool
    """Whether it is the first line, or follows an empty one."""

    @property
    def alone(self) -> bool:
        """A lone cell may be a title, such as "Questions"."""
        return _filled(self.cells) == 1

    @property
    def wordy(self) -> bool:
        """A line with a sentence in it may be a record, one of whose cells says "text"."""
        return any(len(cell.split()) > 5 or _asks(cell) for cell in self.cells)

    @property
    def sure(self) -> bool:
        """Whether it names a column of answers too."""
        return not self.wordy and bool(best_matches(self.cells, ANSWER)[1])


def find_header(top: Iterable[Line], chosen: str | None) -> Header | None:
    """The first line that names the questions' column, unless it is a title over such a line.

    Whatever lies above the header is passed over, so a record must never be taken for it.
    """
    top = list(top)
    lines = [(line, cells) for line, cells in top if _filled(cells)]
    joined = {line for (_, before), (line, _) in pairwise(top) if _filled(before)}
    header = None
    for place, (line, cells) in enumerate(lines):
        rank, found = best_matches(cells, tiers(QUESTION, chosen))
        candidate, above = Header(line, cells, rank, line not in joined), lines[:place]
        if not found or (candidate.wordy and rank):
            continue
        if header is None:
            column = cells.index(found[0])
            if chosen or _starts_a_table(candidate, above) or _heads(lines, place, column):
                header = candidate
        elif _is_title(header, candidate, above, lines[place + 1 :]):
            header = candidate
    return header


def _starts_a_table(header: Header, above: Sequence[Line]) -> bool:
    """Whether the lines above are titles and notes, and not rows under headings unknown to us."""
    if header.alone:
        return not any(_asks(cell) for _, cells in above for cell in cells)
    return header.sure or (header.set_apart and not header.wordy) or _is_wider(header, above)


def _heads(lines: Sequence[Line], place: int, column: int) -> bool:
    """Whether the questions start under this line's cell: nothing asks above it, and most below."""

    def holds_the_question(cells: list[str]) -> bool:
        cell = "".join(cells[column : column + 1])
        return _asks(cell) or (" " in cell.strip() and cell == max(cells, key=len))

    below = [holds_the_question(cells) for _, cells in lines[place + 1 :]]
    asked = any(_asks(cell) for _, cells in lines[: place + 1] for cell in cells)
    return not asked and 2 * sum(below) > len(below)


def _is_title(earlier: Header, later: Header, above: Sequence[Line], below: Sequence[Line]) -> bool:
    gap = later.set_apart
    if later.wordy or earlier.sure:
        return False
    if later.alone:
        return earlier.alone and later.rank < earlier.rank and gap and above[-1][0] == earlier.line
    if earlier.alone:  # else `later` is a question with a comma in it
        has_columns = all(_filled(cells) > 1 for _, cells in below[:1]) and bool(below)
        return _starts_a_table(later, above) and (later.sure or has_columns)
    return later.sure + gap + _is_wider(later, above) >= 2


def _is_wider(header: Header, above: Sequence[Line]) -> bool:
    last = max(position for position, cell in enumerate(header.cells) if cell.strip())
    return not any(_filled(cells[last:]) and _filled(cells) > 1 for _, cells in above)


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _asks(cell: str) -> bool:
    return cell.rstrip().endswith("?")


def no_header(top: Sequence[Line], chosen: str | None) -> Unreadable:
    rows = [[cell.strip() for cell in cells if cell.strip()] for _, cells in top]
    widest: list[str] = max(rows, key=len, default=[])
    if not widest:
        return Unreadable("it holds no questions")
    return NoColumn("question", chosen, widest, " or the --delimiter, or add a header row")


def records(
    lines: Iterable[Line], header: Header, *, ragged: bool = False
) -> Iterator[dict[str, str]]:
    """The lines below the header. A column with no heading is kept where it holds something.

    `ragged` allows cells beyond the header's end, which in a delimited file betray a stray comma.
    """
    given = [cell.strip() for cell in header.cells]
    headings: dict[str, int] = {}
    for position, heading in enumerate(given):
        while heading in headings:
            heading = f"{heading}_{position + 1}"
        if heading:
            headings[heading] = position
    titles = 0
    for line, raw in lines:
        cells = [cell.strip() for cell in raw]
        cells += [""] * (len(given) - len(cells))
        if line <= header.line:
            titles += line < header.line and any(cells)
            if titles and line == header.line:
                notice(f"Line {line} is read as the header, and what is above it as a title.")
            continue
        # Files that were joined end to end repeat their header.
        if not any(cells) or cells == given:
            continue
        if any(cells[len(given) :]) and not ragged:
            raise Unreadable(
                f"line {line} has {len(cells)} cells under {len(given)} headings; "
                "put quotes around a cell that holds the separator, or name the --delimiter"
            )
        unheaded = {
            f"(column {position + 1})": cell
            for position, cell in enumerate(cells)
            if cell and not any(given[position : position + 1])
        }
        yield unheaded | {heading: cells[position] for heading, position in headings.items()}
