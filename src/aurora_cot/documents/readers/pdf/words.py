"""Glyphs into words, with what is raised, lowered or struck marked as such."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from aurora_cot.documents import marks
from aurora_cot.documents.readers.pdf.page import BLACKED_OUT, Box, Word, lines_of

_SPACE = 0.14  # ems
_SHORTEST_LEADER = 5
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˚", "\u0301\u0300\u0308\u0302\u0303\u030c\u030a", strict=True))


def words_of(glyphs: list[Word], rules: list[Box], strikes: list[Box]) -> list[Word]:
    level = defaultdict(list)
    for rule in rules:
        if rule.width > rule.height:
            level[round(rule.middle[1])].append(rule)

    def is_struck(glyph: Word) -> bool:
        x, y = glyph.middle
        reach = 0.17 * glyph.size
        heights = range(round(y - reach), round(y + reach) + 1)
        near = (rule for height in heights for rule in level.get(height, ()))
        return any(r.left <= x <= r.right for r in near) or any(s.holds((x, y)) for s in strikes)

    glyphs = list(_without_doubles(_without_leaders(glyphs)))
    for glyph in glyphs if level or strikes else []:
        glyph.struck = glyph.text != BLACKED_OUT and is_struck(glyph)
    runs, pieces = _runs(glyphs), []
    for at, run in enumerate(runs):
        host = _host(runs, at)
        rise = 0 if host is None else 1 if run.baseline < host.baseline else -1
        text = marks.styled(run.text.strip(), rise=rise, struck=run.struck)
        text += " " * run.text.endswith(" ")
        on = host or run
        pieces.append(replace(run, text=text, baseline=on.baseline, size=on.size, bold=on.bold))
    return [word for line in lines_of(pieces) for word in _touching(line.words)]


def _without_leaders(glyphs: list[Word]) -> Iterator[Word]:
    """A row of dots leads the eye across a gap, and one of underscores is a blank to write on."""
    for leads, group in groupby(glyphs, key=lambda glyph: glyph.text in (".", "_", "…", " ")):
        run = list(group)
        if not leads or sum(glyph.text != " " for glyph in run) < _SHORTEST_LEADER:
            yield from run


def _without_doubles(glyphs: Iterable[Word]) -> Iterator[Word]:
    """Some programs make bold type, or a shadow, by printing each letter twice."""
    seen: dict[tuple[str, int], list[float]] = defaultdict(list)
    for glyph in glyphs:
        y, reach = round(glyph.baseline), 0.12 * glyph.size
        twins = [*seen[glyph.text, y - 1], *seen[glyph.text, y], *seen[glyph.text, y + 1]]
        if not any(abs(at - glyph.left) < reach for at in twins):
            seen[glyph.text, y].append(glyph.left)
            yield glyph


def _runs(glyphs: list[Word]) -> list[Word]:
    """Glyphs that follow one another in one style, up to and with the next space."""
    runs: list[Word] = []
    for glyph in glyphs:
        run = runs[-1] if runs else None
        if run and abs(glyph.baseline - run.baseline) < 0.05 * run.size and run.text[-1] != " ":
            gap = (glyph.left - run.right) / run.size
            alike = glyph.struck == run.struck and abs(glyph.size - run.size) < 0.5
            if gap < -0.2 and run.text[-1] in _ACCENTS and glyph.text.isalpha():
                accented = unicodedata.normalize("NFC", glyph.text + _ACCENTS[run.text[-1]])
                run.text, run.right = run.text[:-1] + accented, glyph.right
            elif glyph.text.isspace():
                run.text += " "
            elif -0.5 < gap < _SPACE and alike:
                run.text, run.right = run.text + glyph.text, glyph.right
            else:
                runs.append(replace(glyph))
        elif glyph.text.strip():
            runs.append(replace(glyph))
    return runs


def _host(runs: list[Word], at: int) -> Word | None:
    """The larger text to which a run is a superscript or a subscript."""
    run = runs[at]
    for step in -1, 1:
        edge = run
        for other in runs[max(at - 4, 0) : at][::-1] if step < 0 else runs[at + 1 : at + 5]:
            gap = edge.left - other.right if step < 0 else other.left - edge.right
            if not -0.6 * other.size < gap < 0.5 * other.size:
                break
            shift = (other.baseline - run.baseline) / other.size
            smaller = 0.4 < run.size / other.size < 0.92
            if (smaller and 0.08 < -shift < 0.55) or (0.2 < shift < 0.65 and (smaller or step < 0)):
                return other if run.size < other.size + 0.5 else None
            if abs(shift) > 0.05 or abs(other.size - run.size) > 0.5:
                break
            edge = other
    return None


def _touching(pieces: list[Word]) -> list[Word]:
    words: list[Word] = []
    for piece in pieces:
        last = words[-1] if words else None
        if last and last.text[-1] != " " and -0.6 < (piece.left - last.right) / last.size < _SPACE:
            last.text, last.right = last.text + piece.text, piece.right
        else:
            words.append(piece)
    for word in words:
        word.text = word.text.strip()
    return words
