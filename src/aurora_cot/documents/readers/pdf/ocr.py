"""The words in a scan or a photo, with their places, so that it is laid out as any page is."""

import math
import threading
from functools import cache
from statistics import median
from typing import Any

import numpy as np

from aurora_cot.documents.readers.pdf.page import Box, Page, Word, turned

LONGEST_SIDE = 2_000
"""In pixels: about 170 to the inch on a page of A4."""

_PAGE_HEIGHT = 800
_SURE = 0.85

_lock = threading.Lock()


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Its models come in its package. Its own turning of lines would leave them in reverse order.
    return RapidOCR(
        params={"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0}
    )


def recognise(image: Any) -> Page:
    """The page in a Pillow image. One that lies on its side or head is turned."""
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    tries = []
    for angle in 0, 90, 180, 270:
        upright = image.rotate(angle, expand=True)
        with _lock:
            found = _engine()(upright)
        texts = getattr(found, "txts", None)
        lines = list(zip(found.boxes, texts, found.scores, strict=True)) if texts else []
        level = [
            score * (np.ptp(box[:, 0]) > np.ptp(box[:, 1]) or len(text) < 3)
            for box, text, score in lines
        ]
        tries.append((float(np.mean(level or [1])), upright.size, lines))
        if tries[-1][0] > _SURE:
            break
    _, (width, height), lines = max(tries, key=lambda tried: tried[0])
    scale = _PAGE_HEIGHT / max(width, height)
    sure = [(box * scale, text) for box, text, score in lines if score > 0.6 and text.strip()]
    words = _words(sure) if sure else []
    return Page(Box(0, 0, width * scale, height * scale), words, words)


def _words(lines: list[tuple[Any, str]]) -> list[Word]:
    """A line's box has its corners clockwise from the top left."""
    dx, dy = np.sum([box[1] - box[0] for box, _ in lines], axis=0)
    lean = math.degrees(math.atan2(dy, dx))
    boxes = [Box.around(turned((float(x), float(y)), lean) for x, y in box) for box, _ in lines]
    usual = median(box.height for box in boxes)
    words = []
    for box, (_, text) in zip(boxes, lines, strict=True):
        # A box's height varies with its letters, so only a far taller one is larger type.
        size = 0.75 * (box.height if box.height > 1.4 * usual else usual)
        margin = min(box.height, box.width) / 5
        pitch, at = (box.width - 2 * margin) / len(text), 0
        for word in text.split():
            at = text.index(word, at) + len(word)
            left, right = (box.left + margin + n * pitch for n in (at - len(word), at))
            words.append(Word(word, left, right, box.middle[1] + 0.3 * size, size))
    return words
