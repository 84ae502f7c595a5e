"""The strokes, pictures and pieces of text that a PDF's page draws, as PDFium reports them."""

from collections.abc import Callable, Iterator
from ctypes import c_float, c_int, c_uint
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from aurora_cot.documents.readers.pdf.page import Box, Point

_THIN = 2.5
_ON_THE_PAGE = PdfMatrix()


class Drawn(NamedTuple):
    handle: Any
    box: Box


class Drawing:
    def __init__(self, page: Any) -> None:
        self.box = Box.of(*page.get_bbox())
        self.texts: list[Drawn] = []
        self.pictures: list[Box] = []
        self.rules: list[Box] = []
        self.squares: list[Box] = []
        """Small empty ones, which may be tick boxes."""
        self.shapes: list[Box] = []
        for handle, kind, outer in _objects(page.raw):
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(handle, outer)
            elif kind in (pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_IMAGE):
                bounds = returned(pdfium.FPDFPageObj_GetBounds, handle, c_float, 4)
                box = Box.of(*(bounds if outer is _ON_THE_PAGE else outer.on_rect(*bounds)))
                if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                    self.texts.append(Drawn(handle, box))
                else:
                    self.pictures.append(box)

    @property
    def pictured(self) -> float:
        """The share of the page that pictures cover."""
        covered = sum(picture.width * picture.height for picture in self.pictures)
        return covered / (self.box.width * self.box.height or 1)

    def _add_path(self, handle: Any, outer: PdfMatrix) -> None:
        filled, stroked = returned(pdfium.FPDFPath_GetDrawMode, handle, c_int, 2)
        *fill, opacity = returned(pdfium.FPDFPageObj_GetFillColor, handle, c_uint, 4)
        empty = not filled or not opacity or min(fill) == 255
        if empty and not stroked:
            return
        for points, curved in _figures(handle, _matrix(handle).multiply(outer)):
            box = Box.around(points)
            sides = [Box.around(ends) for ends in pairwise(points)]
            if min(box.width, box.height) < _THIN:
                self.rules.append(box)
            elif curved or any(min(side.width, side.height) >= 1 for side in sides):
                self.shapes.append(box)
            elif stroked and 5 < box.width < 16 and abs(box.width - box.height) < 1:
                self.squares += [box] * empty
            elif stroked:
                self.rules += sides


def returned(function: Callable[..., Any], handle: Any, kind: Any, count: int) -> list[Any]:
    """The numbers that one of PDFium's functions gives back through pointers."""
    numbers = [kind() for _ in range(count)]
    function(handle, *numbers)
    return [number.value for number in numbers]


def _objects(holder: Any, outer: PdfMatrix = _ON_THE_PAGE) -> Iterator[tuple[Any, int, PdfMatrix]]:
    """Those of a page or a form, each with the matrix that takes it to the page."""
    count, get = pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject
    if outer is not _ON_THE_PAGE:
        count, get = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
    for handle in (get(holder, index) for index in range(count(holder))):
        if (kind := pdfium.FPDFPageObj_GetType(handle)) == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _objects(handle, _matrix(handle).multiply(outer))
        else:
            yield handle, kind, outer


def _matrix(handle: Any) -> PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(handle, found := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(found)


def _figures(path: Any, matrix: PdfMatrix) -> Iterator[tuple[list[Point], bool]]:
    """The corners of each figure in a path, and whether it has a curve."""
    points: list[Point] = []
    curved = False
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        step = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(step)
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points, curved
            points, curved = [], False
        x, y = matrix.on_point(*returned(pdfium.FPDFPathSegment_GetPoint, step, c_float, 2))
        points.append((x, -y))
        curved |= kind == pdfium.FPDF_SEGMENT_BEZIERTO
    if points:
        yield points, curved
