"""Hebrew and Arabic. A PDF has glyphs as they stand, and we need them as they are read.

Each stretch that is read from the right is mirrored in its place, so that all that follows can read
from the left. Numbers and Latin words within it are mirrored back, as in Unicode's bidi algorithm.
"""

import re
import unicodedata
from collections import Counter
from statistics import median

from aurora_cot.documents.readers.pdf.page import Word, lines_of

# A letter for each class of Unicode's: left, right, digit, separator, sign (plus), terminator (%).
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "P", "ET": "T"}
_FROM_THE_RIGHT = re.compile(r"(?:D[DS]* )?R(?:[^L]*R)?")
_FROM_THE_LEFT = re.compile(r"D*L(?:[^R]*[LD]T*)?|(?:^P)?T*D(?:[SP]?D)*T*")
_MIRRORED = dict(zip("()[]{}", ")(][}{", strict=True))


def is_from_the_right(glyphs: list[Word]) -> bool:
    counts = Counter(map(_class, glyphs))
    return counts["R"] > counts["L"]


def in_reading_order(glyphs: list[Word], mirrored: bool) -> list[Word]:
    """`mirrored` turns the whole page over too, so that its first column is at the left."""
    if not any(glyph.text >= "\u0590" and _class(glyph) == "R" for glyph in glyphs):
        return glyphs
    found = []
    for line in lines_of(_clustered(glyphs)):
        level = median(glyph.baseline for glyph in line.words)
        for glyph in (glyph for glyph in line.words if _class(glyph) == "R"):
            glyph.baseline = level  # one that is drawn after its vowel has the vowel's place
        for part in (segment.words for segment in line.segments()):
            if mirrored:
                shift = -part[0].left - part[-1].right
                for glyph in part:
                    glyph.left, glyph.right = glyph.left + shift, glyph.right + shift
            classes = "".join(map(_class, part))
            whole = is_from_the_right(part) or (mirrored and ("R" in classes or "L" not in classes))
            stretches = (run.span() for run in _FROM_THE_RIGHT.finditer(classes))
            for start, end in [(0, len(part))] if whole else stretches:
                part[start:end] = _from_the_right(part[start:end])
            found += part
    return found


def _from_the_right(glyphs: list[Word]) -> list[Word]:
    classes = "".join(map(_class, glyphs))
    if any(unicodedata.bidirectional(glyph.text[0]) == "AL" for glyph in glyphs):
        classes = classes.replace("T", " ").replace("P", " ")  # in Arabic these join no number
    for start, end in (run.span() for run in _FROM_THE_LEFT.finditer(classes)):
        glyphs[start:end] = _mirror(glyphs[start:end])
    glyphs = _mirror(glyphs)
    # Programs differ on whether a mirrored bracket is named for its shape or its meaning.
    brackets = [glyph for glyph in glyphs if glyph.text in _MIRRORED]
    if brackets[1:] and brackets[0].text in ")]}" and brackets[-1].text in "([{":
        for bracket in brackets:
            bracket.text = _MIRRORED[bracket.text]
    return glyphs


def _mirror(glyphs: list[Word]) -> list[Word]:
    ends = min(glyph.left for glyph in glyphs) + max(glyph.right for glyph in glyphs)
    for glyph in glyphs:
        glyph.left, glyph.right = ends - glyph.right, ends - glyph.left
    return glyphs[::-1]


def _clustered(glyphs: list[Word]) -> list[Word]:
    """With plain letters, each of which holds the marks of its vowels."""
    found: list[Word] = []
    vowels = []
    for glyph in glyphs:
        if "\ufb1d" <= glyph.text < "\uff00":  # a letter's form at the start or end of a word
            glyph.text = unicodedata.normalize("NFKC", glyph.text)
        if len(glyph.text) == 2 and glyph.text[0] in "اأإآ" and glyph.text[1] == "ل":
            glyph.text = glyph.text[::-1]  # PDFium has turned the ligature of lam and alef around
        glyph.text = "".join(sorted(glyph.text, key=lambda c: unicodedata.combining(c) > 0))
        if unicodedata.combining(glyph.text[0]):
            vowels.append((len(found), glyph))
        else:
            found.append(glyph)
    for at, vowel in vowels:
        x, y = vowel.middle
        if near := found[max(at - 3, 0) : at + 3]:
            min(near, key=lambda g: abs(g.middle[0] - x) + abs(g.middle[1] - y)).text += vowel.text
    return found


def _class(glyph: Word) -> str:
    return _CLASSES.get(unicodedata.bidirectional(glyph.text[0]), " ")
