"""The glyphs that a person sees on a PDF's page.

Text can be hidden in many ways: under a box, a picture or a note, in the colour behind it, clipped,
or on a layer that is off. So the page is rendered with and without it, and a glyph is seen if that
changes the pixels in its place.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from ctypes import addressof, c_double, c_uint, create_string_buffer
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from aurora_cot.documents.readers.colours import FAINTEST, SMALLEST_TYPE
from aurora_cot.documents.readers.pdf.drawing import Drawing, Drawn, returned
from aurora_cot.documents.readers.pdf.page import BLACKED_OUT, Box, Word, turned
from aurora_cot.documents.readers.symbols import as_drawn

UNKNOWN = "\ufffd"

_PIXELS_A_POINT = 1.5
_MOST_PIXELS = 8_000_000
_MOST_LAYERS = 8
_DARK = 60
_BOLD = ("bold", "black", "heavy", "demi", "-medi", "cmbx", "sfbx")

Pixels = NDArray[Any]


class _Style(NamedTuple):
    order: int
    angle: int
    size: float
    font: str
    bold: bool
    handle: Any


class _Glyph(NamedTuple):
    word: Word
    box: Box
    style: _Style


def seen_glyphs(page: Any, drawing: Drawing) -> dict[int, list[Word]]:
    """By the angle of their line, and turned by it so that the line runs level."""
    if not drawing.texts:
        return {}
    canvas = _Canvas(page, drawing.box)
    _show(drawing.texts, False)
    bare = canvas.render()
    orders = {addressof(text.handle.contents): at for at, text in enumerate(drawing.texts)}
    found: list[_Glyph] = []
    for layer in _layers(drawing.texts, canvas):
        _show(layer, True)
        if glyphs := _glyphs(page, orders):
            shown = canvas.halves_changed(bare, [glyph.box for glyph in glyphs])
            found += _seen(glyphs, shown, drawing, canvas, bare)
        _show(layer, False)
    _show(drawing.texts, True)
    by_angle: dict[int, list[Word]] = defaultdict(list)
    for glyph in sorted(found, key=lambda glyph: glyph.style.order):
        line, word = by_angle[glyph.style.angle], glyph.word
        before = [w for w in line[-2:] if w.text.strip()][-1:] if word.text == BLACKED_OUT else []
        if before and before[0].text == BLACKED_OUT and abs(before[0].baseline - word.baseline) < 1:
            before[0].right = word.right
            del line[len(line) - (line[-1] is not before[0]) :]
        else:
            line.append(word)
    return by_angle


class _Canvas:
    def __init__(self, page: Any, box: Box) -> None:
        self._page, self._corner = page, np.array(box[:2] * 2)
        self._scale = min(_PIXELS_A_POINT, math.sqrt(_MOST_PIXELS / box.width / box.height))
        sides = np.array([box.width, box.height] * 2)
        self.size = np.ceil(sides * self._scale).astype(int)
        self._stretch = self.size / sides

    def render(self) -> Pixels:
        with closing(self._page.render(self._scale, may_draw_forms=False)) as bitmap:
            return np.array(bitmap.to_numpy())

    def places(self, boxes: list[Box]) -> Pixels:
        """The left, top, right and bottom of the pixels that each box touches."""
        exact = (np.array(boxes) - self._corner) * self._stretch
        whole = np.hstack([np.floor(exact[:, :2]), np.ceil(exact[:, 2:])])
        return np.asarray(whole.clip(0, self.size), dtype=int)

    def halves_changed(self, bare: Pixels, boxes: list[Box]) -> list[int]:
        """For each box, how many of its left, right, top and bottom halves differ from `bare`."""
        now = self.render()
        differs = np.maximum(now, bare) - np.minimum(now, bare) > FAINTEST
        sums = np.pad(differs[..., 0] | differs[..., 1] | differs[..., 2], ((1, 0), (1, 0)))
        sums = sums.cumsum(1, dtype=np.int32).cumsum(0, dtype=np.int32)
        left, top, right, bottom = self.places(boxes).T
        across, down = (right - left + 1) // 2, (bottom - top + 1) // 2
        halves = [
            (left, top, left + across, bottom),
            (right - across, top, right, bottom),
            (left, top, right, top + down),
            (left, bottom - down, right, bottom),
        ]
        changed = [sums[d, c] - sums[b, c] - sums[d, a] + sums[b, a] > 0 for a, b, c, d in halves]
        return list(np.sum(changed, axis=0))

    def under(self, bare: Pixels, glyphs: list[_Glyph]) -> tuple[int, int]:
        """The darkest and the lightest of what lies in the middle of these glyphs' places."""
        left, top, right, bottom = self.places([Box.joining(glyph.box for glyph in glyphs)])[0]
        x, y = (right - left) // 8, (bottom - top) // 4
        patch = bare[top + y : bottom - y, left + x : right - x]
        return (int(patch.min()), int(patch.max())) if patch.size else (255, 255)


def _show(texts: list[Drawn], shown: bool) -> None:
    for text in texts:
        pdfium.FPDFPageObj_SetIsActive(text.handle, shown)


def _layers(texts: list[Drawn], canvas: _Canvas) -> list[list[Drawn]]:
    """Texts that overlap are judged apart, or a correction would vouch for what it covers."""
    taken = np.zeros(canvas.size[1::-1], np.uint8)
    layers, layer, last_span = defaultdict(list), 0, 0
    places = canvas.places([text.box for text in texts]).tolist()
    for text, (left, top, right, bottom) in zip(texts, places, strict=True):
        x, y = min((right - left - 1) // 2, 2), (bottom - top) // 4
        patch = taken[top + y : bottom - y, left + x : right - x]
        used = int(np.bitwise_or.reduce(patch, axis=None))
        if not (span := _span(text.handle)) or span != last_span:
            layer = next((n for n in range(_MOST_LAYERS) if not used >> n & 1), 0)
        last_span = span
        patch |= 1 << layer
        layers[layer].append(text)
    return list(layers.values())


def _span(handle: Any) -> int:
    """Equal for the texts whose letters the file states together, as those of a syllable."""
    for at in range(pdfium.FPDFPageObj_CountMarks(handle)):
        mark = pdfium.FPDFPageObj_GetMark(handle, at)
        if pdfium.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
            return addressof(mark.contents)
    return 0


def _glyphs(page: Any, orders: dict[int, int]) -> list[_Glyph]:
    glyphs: list[_Glyph] = []
    styles: dict[int, _Style] = {}
    x, y, left, right, bottom, top = (c_double() for _ in range(6))
    cell, last = pdfium.FS_RECTF(), None
    with closing(page.get_textpage()) as found:
        text = found.raw
        for at in range(found.count_chars()):
            handle = pdfium.FPDFText_GetTextObject(text, at)
            if not handle or pdfium.FPDFText_IsGenerated(text, at):
                continue
            pdfium.FPDFText_GetCharOrigin(text, at, x, y)
            pdfium.FPDFText_GetCharBox(text, at, left, right, bottom, top)
            pdfium.FPDFText_GetLooseCharBox(text, at, cell)
            if (key := addressof(handle.contents)) not in styles:
                styles[key] = _style(text, at, handle, orders.get(key, 0), cell.top - cell.bottom)
            order, angle, size, font, bold, _ = styles[key]
            letters, (start, baseline) = _letter(text, at, font), turned((x.value, -y.value), angle)
            box = Box(left.value, -top.value, right.value, -bottom.value)
            middle = (cell.left + cell.right) / 2, -(cell.top + cell.bottom) / 2
            if last == (last := (key, start, baseline)):  # the letters of a ligature
                before = glyphs.pop()
                letters, box = before.word.text + letters, Box.joining([before.box, box])
                middle = box.middle
            end = 2 * turned(middle, angle)[0] - start
            word = Word(letters, start, end, baseline, size, bold, order)
            glyphs.append(_Glyph(word, box, styles[key]))
    return [glyph for glyph in glyphs if glyph.style.size >= SMALLEST_TYPE]


def _style(text: Any, at: int, handle: Any, order: int, height: float) -> _Style:
    pdfium.FPDFText_GetMatrix(text, at, matrix := pdfium.FS_MATRIX())
    pdfium.FPDFText_GetFontInfo(text, at, name := create_string_buffer(200), 200, None)
    size, font = pdfium.FPDFText_GetFontSize(text, at), name.value.decode(errors="replace")
    angle = math.degrees(math.atan2(-matrix.b * size, matrix.a * size))
    # The lines of a scan that has been through OCR lean a little.
    square = round(angle / 90) * 90
    angle = (square if abs(angle - square) < 10 else round(angle)) % 360
    size = abs(size) * math.hypot(matrix.c, matrix.d)
    if not font and size < height / 3:  # a font of drawn glyphs has units of its own
        size = 1.4 * height
    return _Style(order, angle, size, font, any(word in font.lower() for word in _BOLD), handle)


def _letter(text: Any, at: int, font: str) -> str:
    code = pdfium.FPDFText_GetUnicode(text, at)
    if code == 2:  # PDFium's mark for a hyphen at the end of a line
        return "-"
    if not 0 < code < 0x110000 or pdfium.FPDFText_HasUnicodeMapError(text, at):
        return UNKNOWN
    return as_drawn(chr(code), font, letters="ding" in font.lower())


def _seen(
    glyphs: list[_Glyph], shown: list[int], drawing: Drawing, canvas: _Canvas, bare: Pixels
) -> Iterator[_Glyph]:
    """`shown` is how many of each glyph's four halves show."""
    letters = [count == 4 for g, count in zip(glyphs, shown, strict=True) if g.word.text.strip()]
    is_scan = drawing.pictured > 0.5 and 2 * sum(letters) < len(letters)
    transcript = []
    pairs = zip(glyphs, shown, strict=True)
    for plain, group in groupby(pairs, key=lambda p: p[1] == 4 or p[0].word.text.isspace()):
        run, counts = map(list, zip(*group, strict=True))
        first = run[0]
        mode = pdfium.FPDFTextObj_GetTextRenderMode(first.style.handle)
        # The thinnest glyphs may be too faint to measure, and a lost point changes a number.
        slight = len(run) <= 2 and (all(counts) or (first.word.text in ".," and not run[1:]))
        if plain or slight or mode == pdfium.FPDF_TEXTRENDERMODE_CLIP or _lacks_font(first):
            yield from run
            continue
        dark, light = canvas.under(bare, run)
        opacity = returned(pdfium.FPDFPageObj_GetFillColor, first.style.handle, c_uint, 4)[-1]
        pictured = any(picture.holds(first.box.middle) for picture in drawing.pictures)
        invisible = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or not opacity
        if (is_scan and pictured) or (invisible and (pictured or light - dark > _DARK)):
            transcript.append((run, dark, light))
        elif light < _DARK:
            yield _blacked_out(run)
    # OCR lays invisible words over their picture. They are read, unless it is blank at their place.
    lines_up = 2 * sum(light - dark > _DARK for _, dark, light in transcript) > len(transcript)
    for run, dark, light in transcript:
        if light < _DARK and len(run) > 1:
            yield _blacked_out(run)
        elif light - dark > FAINTEST or not lines_up or len(run) == 1:
            yield from run


def _lacks_font(glyph: _Glyph) -> bool:
    """Whether this machine cannot draw it, though its reader's could."""
    font = pdfium.FPDFTextObj_GetFont(glyph.style.handle)
    is_embedded, letter = pdfium.FPDFFont_GetIsEmbedded(font), ord(glyph.word.text[0])
    return not (is_embedded or pdfium.FPDFFont_GetGlyphPath(font, letter, 12))


def _blacked_out(run: list[_Glyph]) -> _Glyph:
    word = run[0].word
    level = [glyph.word for glyph in run if abs(glyph.word.baseline - word.baseline) < 1]
    word.left, word.right = min(w.left for w in level), max(w.right for w in level)
    word.text = BLACKED_OUT
    return run[0]
