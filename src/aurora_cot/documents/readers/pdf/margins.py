"""Page headers, footers and numbers, which would break into the text at each turn of a page."""

import re
from collections import Counter
from collections.abc import Iterator

from aurora_cot.documents.readers.pdf.page import Line, Page, Paragraph, lines_of

_MARGIN = 0.13
_MOST_LINES = 3
_SET_APART = 1.7
_PAGE_NUMBER = re.compile(r"\b(?:page|seite|p\.) ?\d+(?: ?(?:of|von|/) ?\d+)?", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[-–— ]*\d{1,4}(?: ?(?:of|/|-) ?\d+)?[-–— ]*")


def take_out_margins(pages: list[Page]) -> None:
    """A line that recurs at the top or foot of the pages is kept once, where it first stands."""
    found = [list(_outer_lines(page)) for page in pages]
    counts = Counter(key for lines in found for key in {_key(line, kind) for line, kind in lines})
    told = set()
    for page, lines in zip(pages, found, strict=True):
        taken: set[int] = set()
        for line, kind in lines:
            key = _key(line, kind)
            if counts[key] > 1:
                taken.update(map(id, line.words))
                if key[0] and key[0] not in told:
                    told.add(key[0])
                    kept = page.headers if kind == "header" else page.asides
                    kept.append(Paragraph(f"Page {kind}: {key[0]}", line.size, aside=True))
        page.words = [word for word in page.words if id(word) not in taken]


def _outer_lines(page: Page) -> Iterator[tuple[Line, str]]:
    lines = lines_of(page.words)
    depth = _MARGIN * page.box.height
    ends = ("header", page.box.top, lines), ("footer", page.box.bottom, lines[::-1])
    for kind, edge, inward in ends:
        for count, line in enumerate(inward[:_MOST_LINES], start=1):
            after = inward[count : count + 1]
            # A table's header recurs too.
            in_table = after and min(len(line.segments()), len(after[0].segments())) > 2
            if abs(line.baseline - edge) > depth or in_table or not (after or page.tables):
                break
            if not after or abs(after[0].baseline - line.baseline) > _SET_APART * line.size:
                yield from ((outer, kind) for outer in inward[:count])
                break


def _key(line: Line, kind: str) -> tuple[str, str, int]:
    parts = [part.text for part in line.segments()]
    for end in -1, 0:
        if parts and _BARE_NUMBER.fullmatch(parts[end]):
            del parts[end]
            break
    return _PAGE_NUMBER.sub("", " ".join(parts)).strip(" -–—|·,"), kind, round(line.baseline / 4)
