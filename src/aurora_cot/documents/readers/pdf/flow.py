"""Pages as blocks, with the sentences and tables that a break cut made whole."""

import re
from itertools import pairwise

from aurora_cot.documents import marks, tables
from aurora_cot.documents.blocks import Block
from aurora_cot.documents.readers.pdf.joining import Spelling, is_unfinished, run_on
from aurora_cot.documents.readers.pdf.layout import parts_of
from aurora_cot.documents.readers.pdf.margins import take_out_margins
from aurora_cot.documents.readers.pdf.page import Page, Paragraph, Part, Table, overlap, usual_size
from aurora_cot.documents.tables import Cell, Row, filled, has_values, is_marked, is_value
from aurora_cot.text.sentences import stops

_LONGEST_HEADING = 14
_MOST_STRAYS = 12
_NOTE_LABEL = re.compile(rf"^{marks.ITEM}?(\d{{1,3}}|[a-z*†‡])[.)]?(?: |(?=[A-Z]))", re.MULTILINE)
_CONTINUED = re.compile(r".{0,80}\b(?:continued|cont'd|cont\.)\W*", re.IGNORECASE)


def blocks_of_pages(pages: list[Page]) -> list[Block]:
    words = [word for page in pages for word in page.all_words]
    body_size, spelling = usual_size(words), Spelling(words)
    take_out_margins(pages)
    parts: list[tuple[int, Part]] = []
    for number, found in enumerate(map(parts_of, pages), start=1):
        _find_footnotes(found, body_size)
        parts += [(number, part) for part in found]
    flow = [(number, part) for number, part in parts if not _is_aside(part)]
    for (page, above), (next_page, part) in pairwise(flow):
        if isinstance(above, Paragraph) and isinstance(part, Paragraph):
            _finish_sentence(above, part, whole=page == next_page)
    _continue_tables(flow)
    return [b._replace(page=n) for n, part in parts for b in _blocks(part, body_size, spelling)]


def _is_aside(part: Part) -> bool:
    return isinstance(part, Paragraph) and (part.aside or bool(_CONTINUED.fullmatch(part.text)))


def _find_footnotes(parts: list[Part], body_size: float) -> None:
    """A note opens with a label that is raised there, or in the text above."""
    raised: set[str] = set()

    def label(found: re.Match[str]) -> str:
        return marks.styled(found[1], rise=1) + " " if found[1] in raised else found[0]

    for part in parts:
        if isinstance(part, Table):
            text = " ".join(cell.text for row in part.rows for cell in row)
        else:
            if part.size < body_size - 0.5:
                part.text = _NOTE_LABEL.sub(label, part.text)
            part.aside = part.aside or bool(marks.RAISED.match(part.text))
            text = part.text
        raised.update(n.strip() for run in marks.RAISED.findall(text) for n in run.split(","))


def _finish_sentence(above: Paragraph, part: Paragraph, whole: bool) -> None:
    """A sentence is cited by the page on which it begins."""
    if above.text and abs(above.size - part.size) < 0.6 and is_unfinished(above.text, part.text):
        line = part.text.partition("\n")[0]
        end = next(stops(line), len(line))
        above.text, part.text = run_on(above.text, line[:end]), part.text[end:].lstrip()
        if whole:
            above.text, part.text = "", f"{above.text} {part.text}".strip()


def _continue_tables(flow: list[tuple[int, Part]]) -> None:
    """A few stray words may stand between the parts of a table, at a page's foot or head."""
    above, last_page, strays = None, 0, 0
    for page, part in flow:
        if isinstance(part, Table):
            broken = above and (page != last_page or part.box.top < above.box.top)
            if above and broken and (not strays or has_values(part.rows[0])):
                _continue_table(above, part)
            if part.rows:
                above = part
            last_page, strays = page, 0
        elif above and not (page != last_page and not strays and _finish_cell(above, part)):
            strays += len(part.text.split())
            above = None if strays > _MOST_STRAYS else above


def _finish_cell(table: Table, rest: Paragraph) -> bool:
    """With no rules, the end of one cell looks like a paragraph."""
    met = [at for at, column in enumerate(table.columns) if overlap(column, rest.span) > 0]
    if len(met) != 1 or not is_unfinished(table.rows[-1][met[0]].text, rest.text):
        return False
    cell = table.rows[-1][met[0]]
    cell.text, rest.text = run_on(cell.text, rest.text), ""
    return True


def _continue_table(above: Table, table: Table) -> None:
    places = _matching_columns(above, table)
    if places is None:
        return
    rows = [[Cell() for _ in above.columns] for _ in table.rows]
    for row, given in zip(rows, table.rows, strict=True):
        for place, cell in zip(places, given, strict=True):
            row[place] = cell
    header = tables.header_of(above.rows)
    repeats = [[cell.text for cell in filled(row)] for row in header]
    body = [row for row in rows if [cell.text for cell in filled(row)] not in repeats]
    if not body or (len(body) == len(rows) and _is_header(body, above.rows[-1])):
        return
    if len(above.rows) > len(header) and _is_rest_of(body[0], above.rows[-1]):
        for cell, rest in zip(above.rows[-1], body.pop(0), strict=True):
            cell.text = run_on(cell.text, rest.text)
    elif len(body[0]) > 1 and not body[0][0].text and above.rows[1:]:
        # A cell that covers several rows shows its text only before the break.
        name = above.rows[-1][0]
        if name is above.rows[-2][0] or (body[1:] and body[0][0] is body[1][0]):
            body[0][0].text = name.text
    table.rows, table.columns = (header + body if body else []), above.columns


def _matching_columns(above: Table, table: Table) -> list[int] | None:
    """Facing pages and columns of text shift a table sideways, and a column may be empty."""
    shifted = len(table.columns) == len(above.columns)
    shift = table.columns[0][0] - above.columns[0][0] if shifted else 0
    places = []
    for left, right in table.columns:
        shared = [overlap((left - shift, right - shift), column) for column in above.columns]
        if max(shared) <= 0:
            return None
        places.append(shared.index(max(shared)))
    return places if len(set(places)) == len(places) else None


def _is_header(rows: list[Row], last: Row) -> bool:
    first = rows[0]
    if has_values(first) or not filled(first)[1:] or not rows[1:]:
        return False
    pairs = zip(first, last, rows[1], strict=True)
    over_values = any(c.text[1:] and is_value(a.text) and is_value(b.text) for c, a, b in pairs)
    stands_out = is_marked(first) and not is_marked(last)
    return stands_out or (over_values and all(cell.text for cell in first))


def _is_rest_of(row: Row, last: Row) -> bool:
    if any(is_value(a.text) and is_value(b.text) for a, b in zip(last, row, strict=True)):
        return False
    lower = row[0].text[:1].islower() and not last[0].text[:1].islower()
    return lower or (not row[0].text and not has_values(row))


def _blocks(part: Part, body_size: float, spelling: Spelling) -> list[Block]:
    if isinstance(part, Table):
        for cell in (cell for row in part.rows for cell in row):
            cell.text = spelling.mended(cell.text)
        return tables.table_blocks(part.rows)
    if _is_heading(part, body_size):
        return [Block(spelling.mended(part.text), "heading", -round(part.size))]
    return marks.blocks_in(spelling.mended(part.text))


def _is_heading(paragraph: Paragraph, body_size: float) -> bool:
    text = marks.bare(paragraph.text)
    stands_out = paragraph.size > (body_size - 0.5 if paragraph.bold else 1.15 * body_size)
    short = len(text.split()) <= _LONGEST_HEADING and not text.endswith((".", ",", ";"))
    return stands_out and short and not paragraph.aside and sum(map(str.isalpha, text)) > 2
