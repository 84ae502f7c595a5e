"""What is filled in on a PDF's page: form fields, ticks, typed notes and strikes."""

import io
import logging
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text

from aurora_cot.documents import marks
from aurora_cot.documents.readers.pdf.page import Box, Word, usual_size

_HIDDEN = 2 | 32
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_DEEPEST_FIELD = 20
_EMPTY_STREAM = 40
_BLANKS = f"{marks.UNTICKED}□❏❐❑❒_"
_TICKS = set("xX✓✔✕✖✗✘×")
_READ = (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_STRIKEOUT)

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it remarks on every flaw that it mends


class Overlay(NamedTuple):
    box: Box
    text: str = ""
    """Empty for a line that strikes out what is in the box."""
    name: str = ""
    """A field's own name, for where the page has no label beside it."""


class Annotations:
    """Read with pdfminer, if a page has any: PDFium gives only the fields of a well-made form."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    @cached_property
    def _pages(self) -> list[PDFPage]:
        return list(PDFPage.get_pages(io.BytesIO(self._content)))

    def of(self, page: Any, index: int) -> list[Overlay]:
        kinds = set()
        for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
            kinds.add(pdfium.FPDFAnnot_GetSubtype(found := pdfium.FPDFPage_GetAnnot(page, at)))
            pdfium.FPDFPage_CloseAnnot(found)
        return [] if kinds.isdisjoint(_READ) else list(_overlays(self._pages[index]))

    def is_damaged(self, index: int) -> bool:
        """For a page on which PDFium finds nothing, as it does where it cannot unpack the page."""
        try:
            streams = map(resolve1, self._pages[index].contents)
            sizes = [(len(stream.rawdata), len(stream.get_data())) for stream in streams]
        except Exception:  # pdfminer raises all kinds on a broken stream
            return True
        return any(packed > _EMPTY_STREAM and not unpacked for packed, unpacked in sizes)


def with_drawn_boxes(words: list[Word], squares: list[Box], shapes: list[Box]) -> list[Word]:
    """A small square before a label is a tick box, ticked if anything is drawn in it."""
    for square in squares:
        inside = [word for word in words if square.holds(word.middle)]
        label = _beside(square, words, after=True, reach=2)
        if label and all(word.text in _TICKS for word in inside):
            ticked = inside or any(square.holds(shape.middle) for shape in shapes)
            text = marks.TICKED if ticked else marks.UNTICKED
            words = [word for word in words if not square.holds(word.middle)]
            words.append(replace(label, text=text, left=square.left, right=square.right))
    return words


def with_overlays(words: list[Word], overlays: list[Overlay]) -> list[Word]:
    size, added = usual_size(words), []
    for box, text, name in overlays:
        is_box = text in (marks.TICKED, marks.UNTICKED)
        label = _beside(box, words, after=True, reach=2) if is_box else None
        label = label or _beside(box, words, after=False, reach=25)
        if label is None and name:
            text = f"{text} {name}" if is_box else f"{name}: {text}"
        first_line = min(box.middle[1] + 0.3 * size, box.top + 1.5 * size)
        baseline, order = (label.baseline, label.order) if label else (first_line, 0)
        right = min(box.right, box.left + len(text) * size / 2)
        added.append(Word(text, box.left, right, baseline, size, order=order))
    # The page may have an empty box or a blank of its own under the field.
    blanks = [word for word in words if not word.text.strip(_BLANKS)]
    covered = [word for word in blanks if any(o.box.holds(word.middle) for o in overlays)]
    return [word for word in words if word not in covered] + added


def _beside(box: Box, words: list[Word], *, after: bool, reach: float) -> Word | None:
    """The nearest word on a box's line, within so many ems."""

    def distance(word: Word) -> float:
        gap = word.left - box.right if after else box.left - word.right
        return (max(gap, 0) + 4 * abs(word.middle[1] - box.middle[1])) / word.size

    def is_beside(word: Word) -> bool:
        outside = word.middle[0] > box.right if after else word.left < box.left
        return outside and box.top - 2 <= word.middle[1] <= box.bottom + 2

    nearest = min(filter(is_beside, words), key=distance, default=None)
    return nearest if nearest and distance(nearest) < reach + 1 else None


def _overlays(page: PDFPage) -> Iterator[Overlay]:
    for entry in map(resolve1, resolve1(page.annots) or []):
        if not isinstance(entry, dict) or (_field(entry, "F") or 0) & _HIDDEN:
            continue
        if len(corners := _numbers(entry.get("Rect"))) != 4:
            continue
        box, kind = Box.of(*corners), _text(entry.get("Subtype"))
        if kind == "Widget" and (shown := _shown(entry)):
            yield Overlay(box, shown, _text(_field(entry, "TU") or _field(entry, "T")))
        elif kind == "FreeText" and (typed := _text(entry.get("Contents"))):
            yield Overlay(box, typed)
        elif kind == "StrikeOut":
            points = _numbers(entry.get("QuadPoints"))
            quads = [points[start : start + 8] for start in range(0, len(points) - 7, 8)]
            lines = [[min(q[::2]), min(q[1::2]), max(q[::2]), max(q[1::2])] for q in quads]
            yield from (Overlay(Box.of(*line)) for line in lines or [corners])


def _shown(widget: dict[str, Any]) -> str:
    kind, flags = _text(_field(widget, "FT")), _field(widget, "Ff") or 0
    given = _field(widget, "V")
    if kind == "Sig" or flags & (_PASSWORD | _PUSH_BUTTON):
        return ""
    if kind == "Btn":
        # The buttons of one group share a value, and each has a state of its own.
        state = _text(widget.get("AS") or given)
        return marks.UNTICKED if state in ("", "Off") else marks.TICKED
    options = map(resolve1, _field(widget, "Opt") or [])
    labels = {_text(o[0]): _text(o[-1]) for o in options if isinstance(o, list) and o}
    chosen = map(_text, given if isinstance(given, list) else [given])
    return ", ".join(labels.get(text, text) for text in chosen)


def _field(widget: Any, key: str) -> Any:
    """A field inherits from the group that it is in."""
    for _ in range(_DEEPEST_FIELD):
        if not isinstance(widget, dict):
            break
        if key in widget:
            return resolve1(widget[key])
        widget = resolve1(widget.get("Parent"))
    return None


def _numbers(array: Any) -> list[float]:
    return [n for n in map(resolve1, resolve1(array) or []) if isinstance(n, int | float)]


def _text(given: Any) -> str:
    match resolve1(given):
        case PSLiteral() as literal:
            return str(literal.name)
        case PDFStream() as stream:
            return _text(stream.get_data())
        case bytes(raw) if raw.startswith(BOM_UTF8):
            return " ".join(raw.decode("utf-8-sig", "replace").split())
        case bytes(raw):
            return " ".join(decode_text(raw).split())
    return ""
