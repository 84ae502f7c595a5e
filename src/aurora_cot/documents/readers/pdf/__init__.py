"""PDF files, which hold no words, lines or tables: only glyphs and strokes at places.

`glyphs` finds what can be seen, `words` joins them, `layout` finds a page's columns, tables and
paragraphs, and `flow` joins the pages. A scan or a photo joins in at its words, through `ocr`.
"""

import io
import threading
from contextlib import closing
from typing import Any

import pypdfium2
from PIL import Image, ImageOps, ImageSequence

from aurora_cot.core.errors import MissingExtra
from aurora_cot.documents.blocks import Contents
from aurora_cot.documents.formats import CUT_OFF, LOCKED, has_ocr
from aurora_cot.documents.limits import MOST_PAGES, Unreadable, check_count, some_of
from aurora_cot.documents.readers.pdf import direction, forms, ocr
from aurora_cot.documents.readers.pdf.drawing import Drawing
from aurora_cot.documents.readers.pdf.flow import blocks_of_pages
from aurora_cot.documents.readers.pdf.glyphs import UNKNOWN, seen_glyphs
from aurora_cot.documents.readers.pdf.page import Box, Page, Paragraph, Word, lines_of, turned
from aurora_cot.documents.readers.pdf.ruled import ruled_tables
from aurora_cot.documents.readers.pdf.words import words_of

_STAMP_WORDS = 25
_MOST_PIXELS = 120_000_000

_pdfium = threading.Lock()  # it may be used by only one thread at a time, whatever the file


def read_pdf(content: bytes) -> Contents:
    whole = b"%%EOF" in content[-max(len(content) // 10, 2048) :]
    try:
        with _pdfium:
            document = pypdfium2.PdfDocument(content)
            count = len(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable(LOCKED) from error
        if not whole:
            raise Unreadable(CUT_OFF) from error
        raise
    try:
        check_count(count, MOST_PAGES, "pages")
        annotations = forms.Annotations(content)
        pages = [_read_page(document, index, annotations) for index in range(count)]
    finally:
        with _pdfium:
            document.close()
    blocks = blocks_of_pages(pages)
    damaged = [number for number, page in enumerate(pages, start=1) if page.is_damaged]
    scans = [number for number, page in enumerate(pages, start=1) if page.is_scan]
    problems = []
    if damaged or not whole:
        problems.append(f"it is damaged on page {some_of(damaged)}" if whole else CUT_OFF)
    if scans and has_ocr():
        problems.append(f"no words can be made out on page {some_of(scans)}")
    elif not blocks and (scans or not problems) and not has_ocr():
        raise MissingExtra("It holds no text, and reading a scanned page", "ocr")
    elif scans:
        missing = MissingExtra(f"page {some_of(scans)} is scanned, which", "ocr")
        problems.append(str(missing).rstrip("."))
    return Contents(blocks, "; ".join(problems))


def read_picture(content: bytes) -> Contents:
    with Image.open(io.BytesIO(content)) as picture:
        check_count(picture.width * picture.height, _MOST_PIXELS, "pixels")
        paged = picture.format == "TIFF" and getattr(picture, "n_frames", 1) > 1
        check_count(getattr(picture, "n_frames", 1) * paged, MOST_PAGES, "pages")
        pages = []
        for frame in ImageSequence.Iterator(picture) if paged else [picture]:
            upright = ImageOps.exif_transpose(frame).convert("RGBA")
            paper = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
            pages.append(ocr.recognise(paper.convert("RGB")))
    return Contents([b if paged else b._replace(page=0) for b in blocks_of_pages(pages)])


def _read_page(document: Any, index: int, annotations: forms.Annotations) -> Page:
    try:
        with _pdfium, closing(document[index]) as source:
            rotation = source.get_rotation()
            source.set_rotation(0)
            drawing = Drawing(source)
            overlays = annotations.of(source, index)
            page = _page(drawing, seen_glyphs(source, drawing), overlays)
            if not pypdfium2.raw.FPDFPage_CountObjects(source):
                page.is_damaged = annotations.is_damaged(index)
            is_mostly_picture = drawing.pictured > 0.3 and len(page.all_words) < _STAMP_WORDS
            if not ((page.is_scan or is_mostly_picture) and has_ocr()):
                return page
            scale = ocr.LONGEST_SIDE / max(source.get_size())
            with closing(source.render(scale, rotation)) as bitmap:
                image = bitmap.to_pil().copy()
    except pypdfium2.PdfiumError:
        return Page(Box(0, 0, 0, 0), [], [], is_damaged=True)
    scan = ocr.recognise(image)
    page.is_scan &= not page.all_words
    return scan if len(scan.all_words) > 1.5 * len(page.all_words) else page


def _page(drawing: Drawing, by_angle: dict[int, list[Word]], overlays: list[forms.Overlay]) -> Page:
    angle = max(by_angle, key=lambda angle: len(by_angle[angle]), default=0)
    glyphs = by_angle.pop(angle, [])
    # A font that does not say which letters it draws is no better than a scan.
    if unmapped := sum(glyph.text == UNKNOWN for glyph in glyphs) > len(glyphs) / 3:
        glyphs = []
    mirrored = direction.is_from_the_right(glyphs)

    def as_read(box: Box) -> Box:
        corners = (turned(corner, angle) for corner in (box[:2], box[2:]))
        return Box.around((-x if mirrored else x, y) for x, y in corners)

    rules, shapes = list(map(as_read, drawing.rules)), list(map(as_read, drawing.shapes))
    overlays = [overlay._replace(box=as_read(overlay.box)) for overlay in overlays]
    strikes = [overlay.box for overlay in overlays if not overlay.text]
    found = words_of(direction.in_reading_order(glyphs, mirrored), rules, strikes)
    found = forms.with_drawn_boxes(found, list(map(as_read, drawing.squares)), shapes)
    found = forms.with_overlays(found, [overlay for overlay in overlays if overlay.text])
    tables, outside = ruled_tables(found, rules)
    asides = [
        Paragraph(line.text, line.size, aside=True)
        for slanted in by_angle.values()
        for line in lines_of(words_of(direction.in_reading_order(slanted, False), [], []))
    ]
    # Letters may be drawn as shapes, too.
    drawn = not found and (unmapped or drawing.pictured > 0.05 or len(shapes) > _STAMP_WORDS)
    is_scan = drawn or (drawing.pictured > 0.8 and len(found) < _STAMP_WORDS / 2)
    return Page(as_read(drawing.box), found, outside, tables, rules, asides=asides, is_scan=is_scan)
